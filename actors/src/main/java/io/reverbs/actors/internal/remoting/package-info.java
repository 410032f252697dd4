/** An engine's ties to a real actor system: remoting, the cluster, threads and shutdown. Not public API. */
@NullMarked
package io.reverbs.actors.internal.remoting;

import org.jspecify.annotations.NullMarked;
