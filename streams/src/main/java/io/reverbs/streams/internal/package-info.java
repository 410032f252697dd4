/**
 * A connection is a {@link io.reverbs.streams.internal.Pipe} on the session's loop, and a stage for each direction on
 * the stream's dispatcher. They share nothing: each side sends the other batches of elements, and credit for those that
 * it has passed on.
 *
 * <pre>
 * SendStage ──▶ Outflow ══ session ══▶ Inflow ──▶ ReceiveStage
 * </pre>
 */
@NullMarked
package io.reverbs.streams.internal;

import org.jspecify.annotations.NullMarked;
