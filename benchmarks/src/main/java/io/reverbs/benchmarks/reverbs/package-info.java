/** Reverbs as a subject, through its public API alone. */
@NullMarked
package io.reverbs.benchmarks.reverbs;

import org.jspecify.annotations.NullMarked;
