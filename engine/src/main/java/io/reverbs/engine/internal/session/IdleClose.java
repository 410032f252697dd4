package io.reverbs.engine.internal.session;

import io.reverbs.engine.internal.ProtocolViolation;
import org.jspecify.annotations.Nullable;

/**
 * Closes a session only if both ends are idle. One end offers; the other closes, or declines because it has an
 * operation open or a grant live, which the first cannot know. The session's loop owns it.
 */
public final class IdleClose {
    private final SessionMachine session;
    private @Nullable Runnable onDeclined;
    private long lastRefusal = Operation.NO_FRAME;

    IdleClose(SessionMachine session) {
        this.session = session;
    }

    /** A number that changes whenever the session is used, in either direction. Heartbeats do not count. */
    public long activity() {
        return session.outbox.end() + session.inbox.received() + session.operations.started();
    }

    /** Whether this end has nothing that a close would cut short. */
    public boolean isPossible() {
        return session.isOpen() && session.api.isIdle() && !session.inbox.isPaused();
    }

    /** Whether an offer awaits its answer. What is started meanwhile may meet the close. */
    public boolean isOffered() {
        return onDeclined != null;
    }

    /** Either the session closes, or {@code declined} runs. */
    public void offer(Runnable declined) {
        onDeclined = declined;
        session.api.signal(Wire.IDLE);
    }

    void onOffer() {
        if (isPossible()) {
            session.close();
        } else if (lastRefusal == Operation.NO_FRAME || session.mayHaveArrived(lastRefusal)) {
            lastRefusal = session.api.signal(Wire.BUSY);
        } else {
            session.crash(new ProtocolViolation("the peer offered to close again before it had its answer"));
        }
    }

    void onBusy() {
        Runnable declined = onDeclined;
        onDeclined = null;
        if (declined != null) {
            declined.run();
        }
    }
}
