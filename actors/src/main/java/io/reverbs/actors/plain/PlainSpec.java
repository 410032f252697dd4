package io.reverbs.actors.plain;

/**
 * The shape of a plain connection. Its timers are those of {@code reverbs.queue-pair}.
 *
 * @param sendDepth send requests that may be posted and not yet covered by a completion that the stream has taken
 * @param receiveDepth the same for receives
 * @param maxSegments the scatter/gather limit of each request
 */
public record PlainSpec(int sendDepth, int receiveDepth, int maxSegments) {
    public PlainSpec {
        if (sendDepth < 1 || receiveDepth < 0 || maxSegments < 1) {
            throw new IllegalArgumentException(
                    "The send depth and the segment limit must be positive, and the receive depth not negative");
        }
    }

    /** With one segment a request. */
    public static PlainSpec of(int sendDepth, int receiveDepth) {
        return new PlainSpec(sendDepth, receiveDepth, 1);
    }
}
