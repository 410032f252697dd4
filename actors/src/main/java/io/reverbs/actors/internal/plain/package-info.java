/**
 * The workings of a plain connection. Not public API.
 *
 * <p>However one ends, it takes the same steps: refuse posts, move to ERR, drain, destroy, deregister.
 */
@NullMarked
package io.reverbs.actors.internal.plain;

import org.jspecify.annotations.NullMarked;
