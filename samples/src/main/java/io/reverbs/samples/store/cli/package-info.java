/** The blob store's commands. */
@NullMarked
package io.reverbs.samples.store.cli;

import org.jspecify.annotations.NullMarked;
