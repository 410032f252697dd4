/**
 * Reliable-connection semantics over any wire. Deterministic, with no thread, clock or randomness of its own.
 *
 * <p>A queue pair is a {@code Requester}, which runs its send queue, a {@code Responder}, which executes the peer's
 * requests, and a {@code Connection}, which joins both to a link. All of it belongs to the lock of one completion
 * channel. Keys are shared by the channels: they are looked up afresh for each piece of data, so revoking one and then
 * passing through every channel's lock ends all access.
 */
@NullMarked
package io.reverbs.verbs.soft.internal.core;

import org.jspecify.annotations.NullMarked;
