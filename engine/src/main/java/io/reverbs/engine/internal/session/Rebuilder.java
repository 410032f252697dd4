package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.ProtocolViolation.require;

import io.reverbs.config.RecoverySettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.Control.Stage;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.session.LaneDriver.Report;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a lane through its generations, in step with the peer's.
 *
 * <p>Each end repeats its state until it is up. An end leaves a generation only once it has connected in it, which
 * takes the other's offer; so the two are never more than one apart, and the one behind follows.
 */
final class Rebuilder {
    private enum Phase {
        /** In ERR, or on its way there, until the ledger is empty. */
        DRAINING,
        /** Closing windows, and destroying the queue pair if it did not drain. */
        RETIRING,
        /** Waiting for the supervisor's verdict, then for its backoff. */
        WAITING,
        PREPARING,
        /** In INIT, waiting for the peer's offer. */
        OFFERED,
        CONNECTING,
        /** In RTS, waiting for the peer's word. */
        CONNECTED,
        UP,
        RELEASED
    }

    private final SessionMachine session;
    private final Lane lane;
    private final RecoverySettings settings;
    private final Timer drainDeadline;
    private final Timer backoff;
    private final Timer repeat;
    private final Timer recoveryDeadline;
    private LaneDriver driver;
    private Phase phase = Phase.WAITING;
    private int generation;
    /** Tells the report of the current step from those of steps that were overtaken. */
    private int step;

    private @Nullable QueuePairAddress local;
    private Control.@Nullable LaneState remote;
    private Fault fault = Fault.unreachable("the peer has not answered");
    private long brokenSince = Timer.NEVER;
    private int attempts;
    private int repeats;
    private boolean mayAnnounce;
    private boolean markerPosted;
    private boolean replace;
    private boolean closing;
    private boolean everConnected;
    private boolean proven;
    private boolean heard;
    private boolean delivered;

    Rebuilder(SessionMachine session, Lane lane, LaneDriver driver) {
        this.session = session;
        this.lane = lane;
        this.driver = driver;
        this.settings = session.recovery;
        this.drainDeadline = session.timer(() -> retire(false));
        this.backoff = session.timer(this::prepare);
        this.repeat = session.timer(this::announce);
        this.recoveryDeadline = session.timer(() -> session.end(
                CloseReason.PEER_UNREACHABLE,
                "lane " + lane.index + " was not rebuilt within reverbs.recovery.deadline; " + fault.detail()));
        // The accepting end waits to be spoken to: until then its peer may not know the session.
        this.mayAnnounce = session.info.outgoing();
    }

    boolean isUp() {
        return phase == Phase.UP;
    }

    boolean isConnected() {
        return phase == Phase.UP || phase == Phase.CONNECTED;
    }

    boolean isClosing() {
        return closing;
    }

    boolean isReleased() {
        return phase == Phase.RELEASED;
    }

    boolean hasEverConnected() {
        return everConnected;
    }

    int generation() {
        return generation;
    }

    Fault lastFault() {
        return fault;
    }

    @Nullable
    QueuePairAddress address() {
        return local;
    }

    void start() {
        prepare();
    }

    void fail(Fault cause) {
        if (phase == Phase.DRAINING || phase == Phase.RETIRING) {
            fault = fault.or(cause);
        } else if (phase == Phase.CONNECTING || isConnected()) {
            leaveGeneration(cause);
        }
    }

    /** Moves the queue pair to ERR behind the lane's back, as a fault would. */
    void sabotage() {
        if (isUp()) {
            driver.flush(report(_ -> session.heartbeat(lane), _ -> {}));
        }
    }

    void onPeerState(Control.LaneState state) {
        if (closing) {
            return;
        }
        if (state.generation() > generation) {
            require(state.generation() == generation + 1 && local != null, "the peer skips a generation");
            leaveGeneration(Fault.reported(state.cause()));
        }
        if (state.generation() < generation) {
            send();
            return;
        }
        if (phase == Phase.DRAINING || phase == Phase.RETIRING) {
            fault = fault.or(Fault.reported(state.cause()));
        }
        if (state.queuePair() != null && (remote == null || state.stage().compareTo(remote.stage()) > 0)) {
            remote = state;
        }
        if (!mayAnnounce) {
            mayAnnounce = true;
            announce();
        } else if (isUp() && state.stage() != Stage.UP) {
            send();
        }
        advance();
    }

    void onVerdict(RecoveryPolicy.Rebuild rebuild) {
        if (phase == Phase.WAITING) {
            replace = rebuild.replace();
            backoff.set(session.host.after(rebuild.delayNanos()));
        }
    }

    /** Something has changed for the better: try now what was waiting for its backoff. */
    void hurry() {
        if (backoff.isSet()) {
            backoff.set(session.host.now());
        }
    }

    /** A packet of this generation has come, which is as good as the peer's word. */
    void onHeard() {
        if (!heard) {
            heard = true;
            proven = true;
            phase = Phase.UP;
            repeat.cancel();
            session.onHeard(lane);
            checkHealed();
        }
    }

    void onDelivered() {
        if (!delivered && isConnected()) {
            delivered = true;
            checkHealed();
        }
    }

    void onCompleted() {
        if (phase == Phase.DRAINING && markerPosted && lane.queue.isEmpty()) {
            retire(true);
        }
    }

    void close() {
        closing = true;
        backoff.cancel();
        repeat.cancel();
        recoveryDeadline.cancel();
        if (phase != Phase.DRAINING && phase != Phase.RETIRING && phase != Phase.RELEASED) {
            drain();
        }
    }

    /** The driver is gone, with whatever it had yet to do. */
    void replaceDriver(LaneDriver heir) {
        driver = heir;
        if (phase != Phase.RELEASED) {
            drain();
        }
    }

    /** Says where this end stands. A peer that no longer knows the session answers that. */
    void send() {
        if (!mayAnnounce || closing) {
            return;
        }
        Stage stage = switch (phase) {
            case OFFERED, CONNECTING -> Stage.OFFERED;
            case CONNECTED -> Stage.CONNECTED;
            case UP -> Stage.UP;
            default -> Stage.STARTED;
        };
        session.owner.send(new Control.LaneState(
                session.loop.address,
                session.key,
                session.info.peerIncarnation(),
                lane.index,
                generation,
                stage,
                local,
                session.inbox.received(),
                fault.errorClass()));
    }

    private void leaveGeneration(Fault cause) {
        generation++;
        fault = cause;
        local = null;
        remote = null;
        heard = false;
        delivered = false;
        if (brokenSince == Timer.NEVER) {
            brokenSince = session.host.now();
            recoveryDeadline.set(session.host.after(settings.deadline().toNanos()));
        }
        enter(Phase.DRAINING);
        drain();
    }

    private void drain() {
        phase = Phase.DRAINING;
        step++;
        markerPosted = false;
        drainDeadline.cancel();
        lane.queue.shut();
        if (lane.queue.queuePair() == null) {
            retire(true);
            return;
        }
        driver.flush(report(
                _ -> {
                    markerPosted = true;
                    drainDeadline.set(session.host.after(settings.drainTimeout().toNanos()));
                    lane.queue.postMarker();
                },
                _ -> retire(false)));
    }

    /** Only a full drain or the queue pair's destruction shows that the device has let go of what was posted. */
    private void retire(boolean drained) {
        phase = Phase.RETIRING;
        drainDeadline.cancel();
        Report<Boolean> windowsClosed = report(
                _ -> {
                    if (drained && !closing) {
                        onRetired();
                    } else {
                        destroy();
                    }
                },
                failure -> {
                    giveUp(failure);
                    destroy();
                });
        lane.exposures.retire(() -> windowsClosed.done().accept(true), windowsClosed.failed());
    }

    private void destroy() {
        driver.destroy(report(_ -> onRetired(), failure -> {
            // With no evidence the ledger keeps its memory for ever.
            giveUp(failure);
            session.loop.detach(lane);
            release();
        }));
    }

    private void giveUp(RuntimeException failure) {
        session.owner.onTrouble("The device will not let go of a lane, so its memory is not reused", failure);
        session.end(CloseReason.LOCAL_FAULT, String.valueOf(failure.getMessage()));
    }

    private void onRetired() {
        session.loop.detach(lane);
        lane.queue.detach();
        if (closing) {
            release();
            return;
        }
        phase = Phase.WAITING;
        lane.accesses.onRetired();
        session.wake();
        session.host.add(counter(fault.errorClass()), 1);
        session.emit(
                new SessionEvent.Degraded(session.info, lane.index, generation, fault.errorClass(), fault.detail()));
        session.owner.onBroken(lane.index, new RecoveryPolicy.Breakage(fault, attempts++, proven));
    }

    private void release() {
        phase = Phase.RELEASED;
        session.checkReleased();
    }

    private void prepare() {
        phase = Phase.PREPARING;
        driver.prepare(
                replace,
                report(
                        address -> {
                            local = address;
                            enter(Phase.OFFERED);
                            advance();
                        },
                        failure -> {
                            // Most likely the port is down, or its GID is not back yet.
                            fault = Fault.unreachable(String.valueOf(failure.getMessage()));
                            phase = Phase.WAITING;
                            backoff.set(session.host.after(
                                    RecoveryPolicy.backoff(settings.minBackoff(), settings.maxBackoff(), attempts++)));
                        }));
    }

    private void advance() {
        Control.LaneState peer = remote;
        QueuePairAddress offer = peer == null ? null : peer.queuePair();
        if (peer == null || offer == null) {
            return;
        }
        if (phase == Phase.OFFERED) {
            phase = Phase.CONNECTING;
            if (lane.index == 0) {
                session.outbox.resumeAt(peer.received());
            }
            lane.accesses.onResumed(lane.index == 0 ? peer.received() : LaneAccesses.NO_MESSAGES);
            driver.connect(offer, report(this::onConnected, failure -> {
                fail(Fault.unreachable(String.valueOf(failure.getMessage())));
            }));
        } else if (phase == Phase.CONNECTED && peer.stage().compareTo(Stage.CONNECTED) >= 0 && !driver.hearsFirst()) {
            phase = Phase.UP;
            repeat.cancel();
            session.wake();
        }
    }

    private void onConnected(QueuePair queuePair) {
        everConnected = true;
        lane.queue.attach(queuePair, session.loop.attach(lane, queuePair));
        lane.transmitter.restart((int) session.key.acceptance() + generation);
        enter(Phase.CONNECTED);
        advance();
    }

    private void checkHealed() {
        if (!heard || !delivered) {
            return;
        }
        attempts = 0;
        if (brokenSince != Timer.NEVER) {
            long outage = session.host.now() - brokenSince;
            brokenSince = Timer.NEVER;
            recoveryDeadline.cancel();
            session.host.add(Counter.REBUILDS, 1);
            session.host.add(Counter.REBUILD_NANOS, outage);
            session.emit(new SessionEvent.Rebuilt(session.info, lane.index, generation, Duration.ofNanos(outage)));
        }
    }

    /** Moves to a phase that is news to the peer. */
    private void enter(Phase next) {
        phase = next;
        repeats = 0;
        announce();
    }

    private void announce() {
        send();
        if (mayAnnounce && !closing) {
            repeat.set(session.host.after(RecoveryPolicy.controlRetry(settings, repeats++)));
        }
    }

    private <T> Report<T> report(Consumer<T> done, Consumer<RuntimeException> failed) {
        int current = ++step;
        return new Report<>(ifCurrent(current, done), ifCurrent(current, failed));
    }

    private <T> Consumer<T> ifCurrent(int expected, Consumer<T> action) {
        return result -> {
            if (step == expected) {
                session.guard(() -> action.accept(result));
            }
        };
    }

    private static Counter counter(ErrorClass errorClass) {
        return switch (errorClass) {
            case PEER_UNREACHABLE, FLUSHED -> Counter.ERRORS_PEER_UNREACHABLE;
            case PEER_NOT_READY -> Counter.ERRORS_PEER_NOT_READY;
            case PEER_REJECTED -> Counter.ERRORS_PEER_REJECTED;
            case LOCAL_ERROR -> Counter.ERRORS_LOCAL;
            case FATAL -> Counter.ERRORS_FATAL;
        };
    }
}
