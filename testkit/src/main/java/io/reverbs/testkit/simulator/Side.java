package io.reverbs.testkit.simulator;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.testkit.internal.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end of one session of a {@link Conversation}. It works on its loop, so the model knows the order of its calls. */
final class Side implements SessionHandler {
    /** By then whatever the faults had set going has played out. */
    private static final long AFTERMATH_NANOS = ofSeconds(3).toNanos();

    private static final Duration PATIENT = ofSeconds(10);
    private static final int MOST_TARGETS = 3;

    final Run run;
    final Messages messages = new Messages(this);
    /** What this end has granted. */
    final List<Target> targets = new ArrayList<>();

    private @Nullable Side peer;
    private @Nullable Session session;
    private @Nullable Host host;
    private SessionEvent.@Nullable Closed closed;
    private boolean stepping;
    private boolean calm;

    private Side(Run run) {
        this.run = run;
    }

    static Side pair(Run run) {
        Side one = new Side(run);
        one.peer = new Side(run);
        one.peer.peer = one;
        return one;
    }

    SessionHandler open(Session opened, Host on) {
        session = opened;
        host = on;
        return this;
    }

    Side peer() {
        return Objects.requireNonNull(peer);
    }

    Session session() {
        return Objects.requireNonNull(session);
    }

    Host host() {
        return Objects.requireNonNull(host);
    }

    boolean isOpen() {
        return session != null && closed == null;
    }

    boolean isOver() {
        return closed != null && targets.isEmpty();
    }

    @Nullable
    Buffer lease(int size) {
        return run.lease(session().engine(), host(), size);
    }

    void step() {
        targets.forEach(Target::inspect);
        if (!stepping && isOpen()) {
            stepping = true;
            session().onLoop(loop -> {
                stepping = false;
                for (int burst = run.anyScale(8); burst > 0 && loop.isOpen() && !calm; burst--) {
                    act(loop);
                }
                messages.answerPending(loop);
            });
        }
    }

    /** Stops holding anything back. */
    void calmDown() {
        if (!calm) {
            calm = true;
            session().onLoop(loop -> {
                loop.resume();
                messages.answerPending(loop);
                List.copyOf(targets).forEach(Target::revoke);
            });
        }
    }

    boolean isCalm() {
        return calm;
    }

    /** Runs {@code then} once a request and a chain of accesses are done. Only the session's end may prevent that. */
    void prove(Runnable then) {
        retrying(() -> peer().session().onLoop(granting -> {
            Target target = granting.isOpen() ? Target.forProof(peer(), granting) : null;
            if (target == null) {
                prove(then);
            } else {
                session().onLoop(loop -> proveOn(loop, target, then));
            }
        }));
    }

    void check() {
        messages.check(closed != null && closed.reason() == CloseReason.GRACEFUL);
    }

    @Override
    public void onMessage(LoopSession loop, Message message) {
        peer().messages.onDelivery(message);
    }

    @Override
    public void onRequest(LoopSession loop, long requestId, Message request) {
        messages.answer(loop, requestId, peer().messages.onDelivery(request));
    }

    @Override
    public void onClosed(LoopSession loop, SessionEvent.Closed event) {
        run.require(closed == null, () -> this + " closed twice");
        run.require(
                event.reason() == CloseReason.GRACEFUL || run.calmNanos() < AFTERMATH_NANOS,
                () -> this + " did not recover: " + event.reason() + ", " + event.detail());
        closed = event;
    }

    @Override
    public String toString() {
        return session == null
                ? "an end that never opened"
                : host().name + "'s end of " + session.info().id();
    }

    private void act(LoopSession loop) {
        int choice = run.random.nextInt(1000);
        if (choice < 450) {
            messages.sendAny(loop);
        } else if (choice < 930) {
            if (!peer().targets.isEmpty()) {
                RemoteWork.startAny(this, loop, run.pick(peer().targets));
            }
        } else if (choice < 970) {
            tendTargets(loop);
        } else if (choice < 998) {
            loop.resume();
        } else if (run.chance(0.8)) {
            loop.pause();
        } else if (run.chance(0.8)) {
            loop.resume();
            loop.close();
        } else {
            loop.abort("on a whim");
        }
    }

    private void tendTargets(LoopSession loop) {
        if (targets.size() < MOST_TARGETS) {
            Target.any(this, loop);
        } else if (run.chance(0.3)) {
            run.pick(targets).revoke();
        }
    }

    private void proveOn(LoopSession loop, Target target, Runnable then) {
        Consumer<OperationException> failed = failure -> {
            run.require(failure.cause() != Cause.TIMED_OUT, () -> this + " is stuck: " + failure.getMessage());
            target.revoke();
            prove(then);
        };
        RemoteWork.startChain(
                this,
                loop,
                target,
                PATIENT,
                () -> {
                    target.revoke();
                    messages.request(loop, PATIENT, then, failed);
                },
                failed);
    }

    private void retrying(Runnable attempt) {
        run.fabric.after(ofMillis(2), () -> {
            if (isOpen() && peer().isOpen()) {
                attempt.run();
            }
        });
    }
}
