/**
 * What the soft provider's core needs from the world: a clock, randomness and ordered, lossless links.
 *
 * <p>A device has one {@link io.reverbs.verbs.soft.internal.wire.Wire}, each of its completion channels a port, and
 * each connected queue pair a link. Unless a method says otherwise, it is called under its channel's lock, and a wire
 * calls an endpoint only from inside that endpoint's port's {@code poll}.
 */
@NullMarked
package io.reverbs.verbs.soft.internal.wire;

import org.jspecify.annotations.NullMarked;
