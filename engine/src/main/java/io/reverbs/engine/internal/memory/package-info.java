/** Registered memory for users: a pool of slabs, and leases on them. Safe on any thread. */
@NullMarked
package io.reverbs.engine.internal.memory;

import org.jspecify.annotations.NullMarked;
