package io.reverbs.actors.internal.endpoint;

import io.reverbs.actors.internal.Call;
import io.reverbs.actors.internal.SessionHandle;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.internal.ForwardingHandler;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.session.IdleClose;
import io.reverbs.engine.internal.session.RecoveryPolicy;
import java.time.Duration;

/**
 * One session of a route. It stands before the user's handler, begins the route's calls when it is run, and offers the
 * peer to close when it has been idle. The session's loop owns it.
 */
final class Link extends ForwardingHandler implements Runnable {
    /** So that one busy peer leaves the loop's other work its turn. */
    private static final int CALLS_PER_RUN = 256;

    /** An idle timeout is watched in this many steps, which spares the data path a look at the clock. */
    private static final int IDLE_STEPS = 4;

    private final Route route;
    private final SessionHandle session;
    private final boolean carries;
    private final ReverbsSettings settings;
    private final LoopSession api;
    private final IdleClose idleClose;
    private final Timer watch;
    private long lastActivity;
    private long quietSince;
    private int hurriedSteps;
    private boolean carried;

    Link(Route route, SessionHandle session, SessionHandler handler, boolean carries, ReverbsSettings settings) {
        super(handler);
        this.route = route;
        this.session = session;
        this.carries = carries;
        this.settings = settings;
        this.api = session.machine().api();
        this.idleClose = session.machine().idleClose;
        this.watch = loop().timer(this::onStep);
        this.quietSince = loop().now();
    }

    Loop loop() {
        return session.loop();
    }

    /** On any thread: whether the route's calls may go this way. */
    boolean carries() {
        return carries;
    }

    /** On any thread. */
    boolean isOutgoing() {
        return session.info().outgoing();
    }

    /** On any thread. */
    void close() {
        session.onLoop(LoopSession::close);
    }

    boolean isReady() {
        return api.isOpen() && !idleClose.isOffered();
    }

    boolean hasCarried() {
        return carried;
    }

    /** Sets the next look at the session, which comes sooner if the route has a better one. */
    void reconsider() {
        if (api.isOpen()) {
            Duration step = settings.endpoint().idleTimeout().dividedBy(IDLE_STEPS);
            Duration first = route.isSuperseded(this) ? settings.recovery().controlRetry() : step;
            watch.setNoLaterThan(loop().after(Math.max(1, RecoveryPolicy.backoff(first, step, hurriedSteps))));
        }
    }

    @Override
    public void run() {
        for (int i = 0; i < CALLS_PER_RUN; i++) {
            Call<?> call = route.next(this);
            if (call == null) {
                return;
            }
            carried = true;
            call.begin(session);
        }
        loop().execute(this);
    }

    @Override
    public void onOpen(LoopSession opened) {
        reconsider();
        super.onOpen(opened);
    }

    @Override
    public void onClosed(LoopSession ended, SessionEvent.Closed closed) {
        watch.cancel();
        try {
            super.onClosed(ended, closed);
        } finally {
            route.detach(this, closed);
        }
    }

    private void onStep() {
        boolean idle = isReady() && idleClose.isPossible();
        if (!idle || idleClose.activity() != lastActivity) {
            lastActivity = idleClose.activity();
            quietSince = loop().now();
        }
        boolean superseded = route.isSuperseded(this);
        hurriedSteps = superseded ? hurriedSteps + 1 : 0;
        if (idle
                && (superseded
                        || loop().now() - quietSince
                                >= settings.endpoint().idleTimeout().toNanos())) {
            idleClose.offer(route::drainSoon);
        }
        reconsider();
    }
}
