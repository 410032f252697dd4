/** The settings of an engine: immutable, and valid once made. {@code reference.conf} explains each. */
@NullMarked
package io.reverbs.config;

import org.jspecify.annotations.NullMarked;
