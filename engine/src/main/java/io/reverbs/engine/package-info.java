/** The vocabulary of a session: buffers, grants, messages, outcomes and events, and the API that runs on a loop. */
@NullMarked
package io.reverbs.engine;

import org.jspecify.annotations.NullMarked;
