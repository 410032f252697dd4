package io.reverbs.engine.internal;

/** Something that a peer sent and the protocol does not allow. It costs that peer's session and nothing else. */
public final class ProtocolViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ProtocolViolation(String what) {
        super(what, null, false, false);
    }

    public static void require(boolean allowed, String otherwise) {
        if (!allowed) {
            throw new ProtocolViolation(otherwise);
        }
    }
}
