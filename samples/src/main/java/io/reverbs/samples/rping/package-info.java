/** The protocol of rdma-core's {@code rping}, on a plain connection made through rdma_cm. */
@NullMarked
package io.reverbs.samples.rping;

import org.jspecify.annotations.NullMarked;
