package io.reverbs.actors.internal.endpoint;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import org.jspecify.annotations.Nullable;

/** What a route remembers of a peer that it could not reach. Its route's lock guards it. */
final class Outage {
    /** Once callers have stopped asking, the peer is forgotten after this many more probes. */
    private static final int UNASKED_PROBES = 3;

    private @Nullable OperationException cause;
    private int probesLeft;

    /** Whether a caller would have to wait out a timeout to learn of this for itself. */
    static boolean isSilence(CloseReason reason) {
        return reason == CloseReason.PEER_UNREACHABLE
                || reason == CloseReason.MEMBER_REMOVED
                || reason == CloseReason.MISCONFIGURED;
    }

    boolean isOn() {
        return cause != null;
    }

    /** Begins the outage, or renews it after a probe. */
    void note(OperationException found) {
        probesLeft = cause == null ? UNASKED_PROBES : probesLeft;
        cause = found;
    }

    void end() {
        cause = null;
    }

    /** Turns a caller away while the outage lasts. */
    void check() {
        if (cause != null) {
            probesLeft = UNASKED_PROBES;
            throw cause;
        }
    }

    /** Whether a probe is called for. A peer that refused needs none: it answers the next caller as quickly. */
    boolean takeProbe() {
        return cause != null && cause.closeReason().filter(Outage::isSilence).isPresent() && probesLeft-- > 0;
    }
}
