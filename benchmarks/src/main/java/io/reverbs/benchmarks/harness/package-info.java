/** One measured run: two processes, checked payloads and the same work for every subject. */
@NullMarked
package io.reverbs.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
