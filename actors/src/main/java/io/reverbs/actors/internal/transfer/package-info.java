/** Carries transfers between users' threads and the loops that run them. */
@NullMarked
package io.reverbs.actors.internal.transfer;

import org.jspecify.annotations.NullMarked;
