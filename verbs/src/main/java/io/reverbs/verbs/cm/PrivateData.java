package io.reverbs.verbs.cm;

/**
 * Bytes that ride on a connect, an accept or a reject. Immutable. InfiniBand and RoCE pad them with zeros on the way,
 * so data of varying size must carry its own length.
 */
public final class PrivateData {
    public static final PrivateData NONE = new PrivateData(new byte[0]);

    private final byte[] bytes;

    private PrivateData(byte[] bytes) {
        this.bytes = bytes;
    }

    public static PrivateData of(byte[] bytes) {
        return new PrivateData(bytes.clone());
    }

    public byte[] toBytes() {
        return bytes.clone();
    }

    /** Throws {@link IllegalArgumentException} if there are more bytes. */
    public void requireAtMost(int limit) {
        if (bytes.length > limit) {
            throw new IllegalArgumentException(bytes.length + " bytes of private data exceed the limit of " + limit);
        }
    }

    /** Leaves the bytes out, as they may be a secret. */
    @Override
    public String toString() {
        return bytes.length + " bytes of private data";
    }
}
