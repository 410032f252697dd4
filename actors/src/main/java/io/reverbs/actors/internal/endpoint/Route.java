package io.reverbs.actors.internal.endpoint;

import io.reverbs.actors.internal.Call;
import io.reverbs.actors.internal.SessionHandle;
import io.reverbs.actors.internal.SharingAcceptor;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.internal.loop.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that an endpoint has going with one peer. Every call joins one backlog, and only the current link takes from it,
 * on its own loop and while its session is open. So calls keep their order, and none meets a closing session: it waits
 * for the next, which becomes current when the last has ended.
 *
 * <p>Its lock guards it. Whatever changes it asks for {@link #tend}, which runs on the main loop and owns the timer.
 */
final class Route {
    private final Router router;
    private final EngineAddress peer;
    private final ReverbsSettings settings;
    private final Loop loop;
    private final Timer timer;
    private final Backlog backlog = new Backlog();
    private final Outage outage = new Outage();
    private final List<Link> links = new ArrayList<>(1);
    private @Nullable Link current;
    private long noDialBefore;
    private boolean dialling;
    private boolean drainDue;
    private boolean tendDue;
    private boolean forgotten;

    Route(Router router, EngineAddress peer) {
        this.router = router;
        this.peer = peer;
        this.settings = router.context.settings;
        this.loop = router.context.mainLoop();
        this.timer = loop.timer(this::tend);
    }

    /** Returns false if the route has been forgotten, and throws if the call is refused. */
    synchronized boolean submit(Call<?> call) {
        if (forgotten) {
            return false;
        }
        if (router.isClosing() || router.isEngineStopped()) {
            tendSoon();
            throw ended();
        }
        outage.check();
        if (current == null) {
            tendSoon();
        }
        backlog.add(call, settings.session());
        drainSoon();
        return true;
    }

    /** On the session's loop. Returns null if the route has been forgotten. */
    synchronized @Nullable Link attach(SessionHandle session, SessionHandler handler, boolean carries) {
        if (forgotten) {
            return null;
        }
        Link link = new Link(this, session, handler, carries, settings);
        links.add(link);
        if (carries) {
            outage.end();
            noDialBefore = 0;
        }
        elect();
        return link;
    }

    /** On the link's loop. */
    synchronized void detach(Link link, SessionEvent.Closed closed) {
        links.remove(link);
        boolean wasCurrent = link.equals(current);
        if (wasCurrent) {
            current = null;
            drainDue = false;
        }
        elect();
        if (wasCurrent && current == null) {
            Loop own = link.loop();
            if (Outage.isSilence(closed.reason()) || closed.reason() == CloseReason.DEVICE_FAILED) {
                onFailure(new OperationException(Outcome.NOT_EXECUTED, closed.reason(), closed.detail()), own);
            } else if (!link.hasCarried() && !backlog.isEmpty()) {
                holdOff(own, settings.recovery().controlRetry()); // The peer may close every session as it opens.
            }
        }
    }

    /** On the link's loop: the next call for it to begin. Null ends its drain, until it is asked to drain again. */
    synchronized @Nullable Call<?> next(Link link) {
        if (!link.equals(current)) {
            return null;
        }
        Call<?> call = link.isReady() ? backlog.take(link.loop()) : null;
        if (call == null) {
            drainDue = false;
            if (!backlog.isEmpty() || router.isClosing()) {
                tendSoon();
            }
        }
        return call;
    }

    synchronized void drainSoon() {
        if (current != null && !drainDue) {
            drainDue = true;
            current.loop().execute(current);
        }
    }

    synchronized void tendSoon() {
        if (!tendDue) {
            tendDue = true;
            loop.execute(this::tend);
        }
    }

    /** Whether callers are waiting for this end's own handshake. */
    synchronized boolean isDialling() {
        return dialling && current == null && !outage.isOn();
    }

    /** Of two sessions that cross, the one from the lower address wins. */
    boolean outranksPeer() {
        return router.context.address.compareTo(peer) < 0;
    }

    /** Whether this end opened the link, and should give it up for one that the peer opened. */
    synchronized boolean isSuperseded(Link link) {
        return link.isOutgoing()
                && router.context.address.compareTo(peer) > 0
                && links.stream().anyMatch(other -> other.carries() && !other.isOutgoing());
    }

    private void elect() {
        if (current == null) {
            current = links.stream().filter(Link::carries).findFirst().orElse(null);
            drainSoon();
        }
        if (links.size() > 1) {
            links.forEach(link -> link.loop().execute(link::reconsider));
        }
        tendSoon();
    }

    private synchronized void tend() {
        tendDue = false;
        if (forgotten) {
            return;
        }
        if (router.isEngineStopped()) {
            backlog.failAll(loop, ended());
        }
        long next = backlog.sweep(loop);
        if (backlog.isEmpty() && (router.isClosing() || router.isEngineStopped())) {
            outage.end();
            links.forEach(Link::close);
        } else if (current == null && !dialling) {
            next = Math.min(next, considerDialling());
        }
        forgotten = links.isEmpty() && backlog.isEmpty() && !dialling && !outage.isOn();
        timer.set(forgotten ? Timer.NEVER : next);
        if (forgotten) {
            router.forget(peer);
        }
    }

    /** Returns when to consider it again. */
    private long considerDialling() {
        if (loop.now() < noDialBefore) {
            return noDialBefore;
        }
        if (!outage.takeProbe()) {
            outage.end();
            if (backlog.isEmpty()) {
                return Timer.NEVER;
            }
            if (router.expects(peer)) {
                holdOff(loop, settings.recovery().controlRetry());
                return noDialBefore;
            }
        }
        dialling = true;
        var _ = router.connect(peer).whenCompleteAsync((_, failure) -> onDialled(failure), loop);
        return Timer.NEVER;
    }

    private synchronized void onDialled(@Nullable Throwable failure) {
        dialling = false;
        if (failure instanceof OperationException refusal && current == null) {
            if (refusal.detail().endsWith(SharingAcceptor.CROSSED)) {
                outage.end();
                holdOff(loop, settings.recovery().controlRetry());
            } else {
                onFailure(refusal, loop);
            }
        }
        tend();
    }

    private void onFailure(OperationException cause, Loop own) {
        backlog.failAll(own, cause);
        if (cause.closeReason().equals(Optional.of(CloseReason.DEVICE_FAILED))) {
            outage.end(); // That says nothing of the peer, and the engine refuses at once until its device is back.
        } else {
            outage.note(cause);
            holdOff(own, settings.endpoint().retryAfter());
        }
    }

    private void holdOff(Loop own, Duration pause) {
        noDialBefore = own.after(pause.toNanos());
    }

    private OperationException ended() {
        return router.isEngineStopped()
                ? new OperationException(Outcome.NOT_EXECUTED, CloseReason.ENGINE_STOPPED, "this engine has stopped")
                : new OperationException(Outcome.NOT_EXECUTED, CloseReason.GRACEFUL, "the endpoint is closed");
    }
}
