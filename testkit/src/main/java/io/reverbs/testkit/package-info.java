/** Engines on a simulated fabric, on virtual time and under faults. Start at {@link io.reverbs.testkit.Fabric}. */
@NullMarked
package io.reverbs.testkit;

import org.jspecify.annotations.NullMarked;
