package io.reverbs.engine;

import java.io.Serializable;
import java.nio.ByteBuffer;

/**
 * A place in a peer's granted memory. It names the grant and no key, so it holds across rebuilds; it works only in the
 * session that made the grant.
 *
 * @param peer the incarnation of the engine that granted it
 * @param grantLength the size of the grant, so that a range can be checked before anything is posted
 */
public record RemoteAddress(long peer, long grant, long grantLength, long offset) implements Serializable {
    /** The size of {@link #toBytes}. */
    public static final int BYTES = 32;

    public RemoteAddress {
        if (offset < 0 || offset > grantLength) {
            throw outside(offset, grantLength);
        }
    }

    public static RemoteAddress fromBytes(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw wrongSize(bytes.length);
        }
        return readFrom(ByteBuffer.wrap(bytes));
    }

    public static RemoteAddress readFrom(ByteBuffer source) {
        if (source.remaining() < BYTES) {
            throw wrongSize(source.remaining());
        }
        return new RemoteAddress(source.getLong(), source.getLong(), source.getLong(), source.getLong());
    }

    public ByteBuffer writeTo(ByteBuffer target) {
        return target.putLong(peer).putLong(grant).putLong(grantLength).putLong(offset);
    }

    public byte[] toBytes() {
        return writeTo(ByteBuffer.allocate(BYTES)).array();
    }

    /** The bytes from here to the end of the grant. */
    public long remaining() {
        return grantLength - offset;
    }

    /** The address so many bytes on. Throws {@link OperationException} if that leaves the grant. */
    public RemoteAddress plus(long bytes) {
        // A sum that overflows is negative, and so refused.
        return new RemoteAddress(peer, grant, grantLength, offset + bytes);
    }

    private static IllegalArgumentException wrongSize(int bytes) {
        return new IllegalArgumentException("A remote address is " + BYTES + " bytes, not " + bytes);
    }

    private static OperationException outside(long offset, long grantLength) {
        return OperationException.refused(
                Cause.OUT_OF_BOUNDS, "offset " + offset + " is outside a grant of " + grantLength + " bytes");
    }
}
