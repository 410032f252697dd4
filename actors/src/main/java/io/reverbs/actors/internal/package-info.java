/**
 * The actors of an engine, all of which run on its loops. Not public API.
 *
 * <pre>
 * EngineActor            the device, and the door for strangers
 * ├── PeerActor          one other engine: handshakes, and its sessions' control messages
 * ├── PlainActor         one plain connection, on any of the loops
 * └── for each loop:
 *     ├── CqPoller       the completion queue and its stream
 *     └── SessionSupervisor ── SessionActor ── QueuePairActor
 * </pre>
 *
 * Each keeps its resource in a plain object that can still clean up after the actor has died, so that a crash leaks
 * nothing.
 */
@NullMarked
package io.reverbs.actors.internal;

import org.jspecify.annotations.NullMarked;
