/** What the samples of plain connections share. */
@NullMarked
package io.reverbs.samples.plain;

import org.jspecify.annotations.NullMarked;
