package io.reverbs.verbs;

/** What a send request does. The ordinals are those of {@code ibv_wr_opcode}. */
public enum Opcode {
    WRITE,
    WRITE_WITH_IMMEDIATE,
    SEND,
    SEND_WITH_IMMEDIATE,
    READ,
    COMPARE_AND_SWAP,
    FETCH_AND_ADD,
    INVALIDATE,
    BIND_WINDOW
}
