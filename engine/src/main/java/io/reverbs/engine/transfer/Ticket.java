package io.reverbs.engine.transfer;

import java.io.Serializable;
import java.util.UUID;

/**
 * A prepared transfer. Any session of the principal that prepared it may ready or cancel it, until it expires or the
 * session that prepared it ends.
 *
 * @param id for logs; it is not enough to act on the transfer
 * @param secret 128 random bits
 * @param length the bytes that will move, or {@link ObjectSource#UNKNOWN_LENGTH}
 * @param chunkSize with {@code chunks}, the most staging that the transfer takes at each end
 */
public record Ticket(String id, UUID secret, Direction direction, long length, int chunkSize, int chunks)
        implements Serializable {
    /** Without the secret. */
    @Override
    public String toString() {
        return "Ticket " + id + " for a " + direction;
    }
}
