package io.reverbs.engine.internal.control;

/**
 * Names a session in control messages. Each end draws one half at random, so a stranger cannot guess it and a repeated
 * handshake cannot bring back a session that has ended.
 */
public record SessionKey(long attempt, long acceptance) {
    /** The name in logs and events, from which the key cannot be recovered. */
    @Override
    public String toString() {
        return String.format("%012x", (attempt ^ acceptance) >>> 16);
    }
}
