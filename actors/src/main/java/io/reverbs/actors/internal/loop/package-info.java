/** A loop: one thread that runs mailboxes, timers and the polling of completion queues. Not public API. */
@NullMarked
package io.reverbs.actors.internal.loop;

import org.jspecify.annotations.NullMarked;
