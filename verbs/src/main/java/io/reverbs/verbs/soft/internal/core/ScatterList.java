package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.RequestBatch;

/** The local memory of one work request, copied from its batch. */
final class ScatterList {
    // For each segment its address, then its key and length.
    private long[] words;
    private int count;
    private long bytes;

    ScatterList(int segments) {
        words = new long[2 * segments];
    }

    long bytes() {
        return bytes;
    }

    void copy(RequestBatch batch, int request) {
        resize(batch.segmentCount(request));
        bytes = 0;
        for (int i = 0; i < count; i++) {
            int length = batch.segmentLength(request, i);
            words[2 * i] = batch.segmentAddress(request, i);
            words[2 * i + 1] = (long) batch.segmentKey(request, i) << 32 | length;
            bytes += length;
        }
    }

    void copy(ScatterList other) {
        resize(other.count);
        bytes = other.bytes;
        for (int i = 0; i < 2 * count; i++) {
            words[i] = other.words[i];
        }
    }

    /** Points {@code span} at the rest of the segment that holds byte {@code position}, if its key allows. */
    boolean locate(SoftDomain domain, int position, int access, Span span) {
        int skip = position;
        for (int i = 0; i < count; i++) {
            long word = words[2 * i + 1];
            int length = (int) word;
            if (skip < length) {
                return domain.locate((int) (word >>> 32), words[2 * i] + skip, length - skip, access, span);
            }
            skip -= length;
        }
        return false;
    }

    /** Whether the keys allow that access to every byte. */
    boolean isReachable(SoftDomain domain, int access, Span scratch) {
        for (int position = 0; position < bytes; position += scratch.length) {
            if (!locate(domain, position, access, scratch)) {
                return false;
            }
        }
        return true;
    }

    private void resize(int segments) {
        count = segments;
        if (words.length < 2 * segments) {
            words = new long[2 * segments];
        }
    }
}
