/**
 * Reliable-connection verbs, as little of them as Reverbs needs.
 *
 * <p>Calls that create, change or close a resource may block and may come from any thread, also while another thread
 * polls. Posts and polls never block and allocate nothing; each queue takes them from one thread at a time. Every
 * {@code close} may be repeated, and a closed resource throws {@link IllegalStateException}. A call that the device
 * refuses throws {@link io.reverbs.verbs.VerbsException}.
 */
@NullMarked
package io.reverbs.verbs;

import org.jspecify.annotations.NullMarked;
