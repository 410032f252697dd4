/** A replicated blob store. Its code blocks, on virtual threads, so that each step reads in order. */
@NullMarked
package io.reverbs.samples.store;

import org.jspecify.annotations.NullMarked;
