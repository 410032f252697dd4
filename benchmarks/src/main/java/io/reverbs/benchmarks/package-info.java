/** The benchmark's command line, and the catalog of what it can run. */
@NullMarked
package io.reverbs.benchmarks;

import org.jspecify.annotations.NullMarked;
