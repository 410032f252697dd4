/** The simulated world: its time, its hosts and the network between them. One thread runs it all. Not public API. */
@NullMarked
package io.reverbs.testkit.internal;

import org.jspecify.annotations.NullMarked;
