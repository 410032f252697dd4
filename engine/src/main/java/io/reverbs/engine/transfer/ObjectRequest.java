package io.reverbs.engine.transfer;

import io.reverbs.engine.SessionInfo;

/**
 * What a client asks of a store.
 *
 * @param transfer the transfer's id, as in its record and its log lines
 * @param key the client's own text, of at most {@link #MAX_KEY_BYTES} in UTF-8: check it before it becomes a path
 * @param length the bytes that a PUT will bring, which is enforced; else {@link ObjectSource#UNKNOWN_LENGTH}
 */
public record ObjectRequest(
        String transfer, SessionInfo session, Direction direction, String key, ByteRange range, long length) {
    public static final int MAX_KEY_BYTES = 4096;

    /** Whom the session's connecting end proved to be. */
    public String principal() {
        return session.principal();
    }
}
