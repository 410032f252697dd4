/** {@code reverbs doctor}: whether a host, and a configuration, can carry sessions. */
@NullMarked
package io.reverbs.samples.doctor;

import org.jspecify.annotations.NullMarked;
