/** Plumbing shared by the providers and the engine. Not public API. */
@NullMarked
package io.reverbs.verbs.internal;

import org.jspecify.annotations.NullMarked;
