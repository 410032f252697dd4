/**
 * A session and its lanes, as state machines that belong to one loop.
 *
 * <p>Messages are frames in a stream of bytes, numbered by position. The {@code Outbox} keeps them until the peer's
 * {@code Inbox} acknowledges them, and the first lane's {@code Transmitter} cuts them into packets. Reads, writes and
 * atomics are {@code RemoteAccess}es, spread over all lanes. A {@code Lane} that breaks is rebuilt with its peer; each end
 * then says how far it has received, which tells the other where to resume and which writes have landed.
 */
@NullMarked
package io.reverbs.engine.internal.session;

import org.jspecify.annotations.NullMarked;
