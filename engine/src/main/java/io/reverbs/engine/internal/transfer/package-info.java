/**
 * Transfers as state machines. The client only ever makes requests, and grants the server a ring of chunks; the server
 * reads or writes that ring, and exposes no memory of its own. At one end a {@code Filler} turns a source into chunks,
 * and at the other a {@code Drainer} checks them and feeds a sink. Sessions replay all of it, so a rebuild is only a
 * pause here.
 */
@NullMarked
package io.reverbs.engine.internal.transfer;

import org.jspecify.annotations.NullMarked;
