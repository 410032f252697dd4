/** An engine's numbers for Micrometer, which a service that wants them must itself depend on. */
@NullMarked
package io.reverbs.actors.metrics;

import org.jspecify.annotations.NullMarked;
