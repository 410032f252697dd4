/** The smallest use of Reverbs: one request and its reply. */
@NullMarked
package io.reverbs.samples.hello;

import org.jspecify.annotations.NullMarked;
