package io.reverbs.engine;

/**
 * What is fixed about a session.
 *
 * @param id the same at both ends, for logs; it is not enough to act on the session
 * @param principal whom the connecting end proved to be
 * @param outgoing whether this end connected
 */
public record SessionInfo(
        String id,
        EngineAddress peer,
        long peerIncarnation,
        String service,
        String principal,
        int lanes,
        boolean outgoing) {}
