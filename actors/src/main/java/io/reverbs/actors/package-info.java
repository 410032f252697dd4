/** The way in: {@link io.reverbs.actors.Reverbs} starts an engine, and an engine opens and accepts sessions. */
@NullMarked
package io.reverbs.actors;

import org.jspecify.annotations.NullMarked;
