/** JMH microbenchmarks. */
@NullMarked
package io.reverbs.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
