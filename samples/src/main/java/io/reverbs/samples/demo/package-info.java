/** Runs the blob store in three JVMs and breaks it on purpose. */
@NullMarked
package io.reverbs.samples.demo;

import org.jspecify.annotations.NullMarked;
