/** GET and PUT of objects of any size, in bounded memory. Start at {@code Transfers}. */
@NullMarked
package io.reverbs.actors.transfer;

import org.jspecify.annotations.NullMarked;
