/** The session protocol. It has no thread, clock or socket of its own: a loop brings them. Not public API. */
@NullMarked
package io.reverbs.engine.internal;

import org.jspecify.annotations.NullMarked;
