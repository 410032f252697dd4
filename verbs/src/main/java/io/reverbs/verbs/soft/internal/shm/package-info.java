/** Packet rings in a file that two processes map. Whatever is read from a ring is read once, and then checked. */
@NullMarked
package io.reverbs.verbs.soft.internal.shm;

import org.jspecify.annotations.NullMarked;
