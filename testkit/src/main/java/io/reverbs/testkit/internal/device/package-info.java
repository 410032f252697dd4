/**
 * The simulated device. Not public API.
 *
 * <p>The soft provider's core, over a simulated wire, plays the card's silicon: it runs by itself, whether or not the
 * host does. The classes around it add what cards differ in and what goes wrong with them, and keep their own account
 * of the memory that the card may still touch.
 */
@NullMarked
package io.reverbs.testkit.internal.device;

import org.jspecify.annotations.NullMarked;
