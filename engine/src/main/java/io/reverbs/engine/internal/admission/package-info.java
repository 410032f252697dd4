/** Limits on what an engine takes on, in total and for each principal. Safe on any thread. */
@NullMarked
package io.reverbs.engine.internal.admission;

import org.jspecify.annotations.NullMarked;
