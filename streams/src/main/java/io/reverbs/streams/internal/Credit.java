package io.reverbs.streams.internal;

import io.reverbs.engine.Payload;

/** What the taking side of a hand-over owes the giving side. It pays in lumps, since each payment wakes a thread. */
final class Credit {
    /** What an element costs beyond its bytes, so that empty ones are bounded too. */
    private static final int OVERHEAD = 32;

    private final long lump;
    private long owed;

    Credit(int window) {
        this.lump = window / 4;
    }

    static long costOf(Payload element) {
        return element.length() + OVERHEAD;
    }

    /** Returns what to pay now, which is mostly nothing. */
    long owe(long cost) {
        owed += cost;
        long due = owed >= lump ? owed : 0;
        owed -= due;
        return due;
    }
}
