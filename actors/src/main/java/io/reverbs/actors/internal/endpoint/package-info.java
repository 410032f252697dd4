/** The workings of an endpoint: a route for each peer, with its backlog of calls and its links. */
@NullMarked
package io.reverbs.actors.internal.endpoint;

import org.jspecify.annotations.NullMarked;
