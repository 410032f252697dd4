/** Queue pairs on an engine for talking to programs that know nothing of Reverbs, with work requests of your own. */
@NullMarked
package io.reverbs.actors.plain;

import org.jspecify.annotations.NullMarked;
