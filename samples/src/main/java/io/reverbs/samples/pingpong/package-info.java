/** The protocol of {@code ibv_rc_pingpong}, on a plain connection made from exchanged addresses. */
@NullMarked
package io.reverbs.samples.pingpong;

import org.jspecify.annotations.NullMarked;
