/** Verbs in pure Java, over TCP and shared memory. */
@NullMarked
package io.reverbs.verbs.soft;

import org.jspecify.annotations.NullMarked;
