/** What the sessions of one loop share: its time, its timers, its packets. Only the loop's thread touches them. */
@NullMarked
package io.reverbs.engine.internal.loop;

import org.jspecify.annotations.NullMarked;
