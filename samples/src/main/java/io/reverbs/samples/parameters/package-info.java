/** A table that clients read and count in with no code running on the server. */
@NullMarked
package io.reverbs.samples.parameters;

import org.jspecify.annotations.NullMarked;
