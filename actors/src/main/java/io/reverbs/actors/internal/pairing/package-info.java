/** How the two queue pairs of a lane are joined: directly, or through rdma_cm. Not public API. */
@NullMarked
package io.reverbs.actors.internal.pairing;

import org.jspecify.annotations.NullMarked;
