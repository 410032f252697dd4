package io.reverbs.engine.internal.session;

/** The layout of packets and frames, all little-endian. {@code docs/protocol.md} explains it. */
final class Wire {
    // A packet's header.
    static final int STAMP = 0;
    static final int KIND = 4;
    static final int POSITION = 8;
    static final int ACKNOWLEDGED = 16;
    static final int LIMIT = 24;
    static final int HEADER_BYTES = 32;

    /** A packet of frames. With none it is an acknowledgement or a heartbeat. */
    static final int DATA = 0;
    /** A packet of key notes, which concern one generation of one lane and are not replayed. */
    static final int NOTES = 1;

    // A frame starts with 32 bits: its type, its flags, and in the top 24 the length of what follows.
    static final int FRAME_BYTES = 4;
    static final int LENGTH_SHIFT = 8;
    static final int TYPE_MASK = 0x0f;

    static final int MESSAGE = 0;
    // These three start with the request's id.
    static final int REQUEST = 1;
    static final int REPLY = 2;
    static final int FAILURE = 3;
    /** The length of a long message, then a piece of it. The frame after the last part says what it all was. */
    static final int PART = 4;
    /** A frame withdrawn by its sender, which takes the parts before it along. */
    static final int VOID = 5;

    static final int FINISH = 6;
    /** The sender starts nothing new, and asks the same. */
    static final int CLOSING = 7;
    /** All the sender's operations have ended. */
    static final int DRAINED = 8;
    /** The sender is idle, and asks the receiver to close if it is too. */
    static final int IDLE = 9;
    /** The answer to {@link #IDLE} of an end that is not. */
    static final int BUSY = 10;

    /** The sender is waiting for the acknowledgement. */
    static final int PROMPT = 0x10;
    /** In place of its bytes the frame holds a grant and a length, for the receiver to read. */
    static final int PULL = 0x20;

    static final int PULL_BYTES = 16;

    // A key note.
    static final int NOTE_KIND = 0;
    static final int NOTE_GRANT = 8;
    static final int NOTE_ADDRESS = 16;
    static final int NOTE_LENGTH = 24;
    static final int NOTE_BYTES = 32;

    // The first 64 bits of a note: its kind, then for a key its access bits, whether it is exclusive, and the key.
    static final int ASK = 1;
    static final int KEY = 2;
    static final int REVOKED = 3;
    static final int NOTE_ACCESS_SHIFT = 8;
    static final int NOTE_EXCLUSIVE = 1 << 16;
    static final int NOTE_KEY_SHIFT = 32;

    /** No engine may have more grants in a session, so none need remember more keys. */
    static final int MAX_GRANTS = 1 << 16;

    private Wire() {}

    static boolean hasId(int type) {
        return type >= REQUEST && type <= FAILURE;
    }
}
