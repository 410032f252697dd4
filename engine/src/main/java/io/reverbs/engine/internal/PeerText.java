package io.reverbs.engine.internal;

/** Makes text that a peer chose safe to log. */
public final class PeerText {
    public static final int MAX_LENGTH = 400;

    private PeerText() {}

    /** The start of {@code text}, with nothing left that could end a line or steer a terminal. */
    public static String clean(String text) {
        return clean(text, MAX_LENGTH);
    }

    public static String clean(String text, int maxLength) {
        return text.substring(0, Math.min(text.length(), maxLength)).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
    }
}
