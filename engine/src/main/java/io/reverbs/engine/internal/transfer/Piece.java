package io.reverbs.engine.internal.transfer;

/**
 * What a chunk holds. Only the last may be empty.
 *
 * @param crc32c of the transfer's bytes from its first to this chunk's last, so that order is checked too
 */
record Piece(int length, int crc32c, boolean last) {
    Piece {
        if (length < (last ? 0 : 1)) {
            throw new IllegalArgumentException("A chunk cannot hold " + length + " bytes");
        }
    }
}
