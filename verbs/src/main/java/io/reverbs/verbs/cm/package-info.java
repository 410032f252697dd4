/**
 * Connects queue pairs of the ibverbs provider by IP address, through rdma_cm, without blocking the caller.
 *
 * <p>The caller creates, owns and closes each queue pair. The manager only moves it: to RTS on the way up, with the
 * timers of its settings, and to the error state when the connection ends.
 *
 * <p>Once librdmacm has used a device it keeps it open until the process ends, and Soft-RoCE cannot be deleted until then.
 */
@NullMarked
package io.reverbs.verbs.cm;

import org.jspecify.annotations.NullMarked;
