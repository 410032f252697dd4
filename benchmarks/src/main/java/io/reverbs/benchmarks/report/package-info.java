/** Many runs side by side: medians, targets, Markdown and charts. */
@NullMarked
package io.reverbs.benchmarks.report;

import org.jspecify.annotations.NullMarked;
