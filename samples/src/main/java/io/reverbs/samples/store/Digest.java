package io.reverbs.samples.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** A blob's name: the SHA-256 of its bytes. Any letter case is taken, and lower case is kept. */
public record Digest(String hex) implements Comparable<Digest> {
    static final int BUCKETS = 256;

    private static final Pattern FORM = Pattern.compile("\\p{XDigit}{64}");

    public Digest {
        if (!isValid(hex)) {
            throw new IllegalArgumentException("a digest is 64 hexadecimal digits, not '" + hex + "'");
        }
        hex = hex.toLowerCase(Locale.ROOT);
    }

    static boolean isValid(String text) {
        return FORM.matcher(text).matches();
    }

    public static Digest of(Path file) throws IOException {
        MessageDigest hash = newHash();
        try (InputStream bytes = Files.newInputStream(file)) {
            bytes.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), hash));
        }
        return of(hash);
    }

    static Digest of(MessageDigest hash) {
        return new Digest(HexFormat.of().formatHex(hash.digest()));
    }

    static MessageDigest newHash() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }

    /** The first byte, by which nodes compare their blobs a part at a time. */
    int bucket() {
        return HexFormat.fromHexDigits(hex, 0, 2);
    }

    /** The last 64 bits. */
    long fingerprint() {
        return HexFormat.fromHexDigitsToLong(hex, 48, 64);
    }

    @Override
    public int compareTo(Digest other) {
        return hex.compareTo(other.hex);
    }

    @Override
    public String toString() {
        return hex;
    }
}
