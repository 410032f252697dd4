/** The transports that Reverbs is measured against. */
@NullMarked
package io.reverbs.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
