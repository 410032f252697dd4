/** The command line. Each command lives in the package of its sample. */
@NullMarked
package io.reverbs.samples;

import org.jspecify.annotations.NullMarked;
