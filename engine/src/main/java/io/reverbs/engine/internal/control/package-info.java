/** What engines say to each other over remoting. Any of it may be lost, repeated or reordered. */
@NullMarked
package io.reverbs.engine.internal.control;

import org.jspecify.annotations.NullMarked;
