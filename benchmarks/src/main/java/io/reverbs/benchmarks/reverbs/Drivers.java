package io.reverbs.benchmarks.reverbs;

import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import java.util.function.Consumer;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Keeps a session's window full: from a listener on the loop, from the stages' callbacks, or from an actor. */
final class Drivers {
    /** The end of an operation; with no result, only a nudge. */
    private record Ended(long sequence, @Nullable Object result) {}

    private static final Ended NUDGE = new Ended(0, null);

    private Drivers() {}

    /** Returns what makes the driver send all that is due. */
    static Runnable drive(Traffic traffic, Trial trial, Load load, ActorSystem system) {
        Stages stages = new Stages(traffic, load);
        return switch (trial.api()) {
            case LOOP -> {
                OnLoop driver = new OnLoop(traffic, stages.window, load);
                yield () -> traffic.session.onLoop(driver);
            }
            case ACTOR -> {
                ActorRef<Ended> actor = Adapter.spawnAnonymous(system, Behaviors.receive((context, ended) -> {
                    stages.onEnded(ended, context.getSelf()::tell);
                    return Behaviors.same();
                }));
                yield () -> actor.tell(NUDGE);
            }
            case FUTURE, STREAM -> () -> stages.onEndedAnywhere(NUDGE);
        };
    }

    private static final class OnLoop implements OperationListener, Consumer<LoopSession> {
        private final Traffic traffic;
        private final Window window;
        private final Load load;
        private final Scratch scratch = new Scratch(Payload.REPLY);
        private @Nullable LoopSession session;

        OnLoop(Traffic traffic, Window window, Load load) {
            this.traffic = traffic;
            this.window = window;
            this.load = load;
        }

        @Override
        public void accept(LoopSession loop) {
            session = loop;
            fill();
        }

        @Override
        public void onReply(long sequence, Message reply) {
            try {
                window.reply(scratch.of(reply, sequence), 0, (int) reply.length());
            } catch (RuntimeException wrong) {
                load.fail(wrong);
            }
            fill();
        }

        @Override
        public void onDone(long sequence, long value) {
            try {
                traffic.check(sequence, value);
                window.complete();
            } catch (RuntimeException wrong) {
                load.fail(wrong);
            }
            fill();
        }

        @Override
        public void onFailure(long sequence, OperationException failure) {
            load.fail(failure);
        }

        private void fill() {
            for (int due = window.due(); due > 0 && session != null; due--) {
                if (!traffic.start(session, window.next(), this)) {
                    load.fail(new RunFailure("the session had no room for an operation"));
                }
            }
        }
    }

    /** Stages may complete in any order, and a window wants them in its own. */
    private static final class Stages {
        final Window window;
        private final Traffic traffic;
        private final Load load;
        private final @Nullable Object[] results;
        private final Consumer<Ended> anywhere = this::onEndedAnywhere;

        Stages(Traffic traffic, Load load) {
            this.traffic = traffic;
            this.load = load;
            this.window = load.open();
            this.results = new Object[traffic.trial.depth()];
        }

        synchronized void onEndedAnywhere(Ended ended) {
            onEnded(ended, anywhere);
        }

        void onEnded(Ended ended, Consumer<Ended> next) {
            try {
                if (ended.result != null) {
                    results[traffic.slot(ended.sequence)] = ended.result;
                }
                for (Object result; (result = results[traffic.slot(window.completed())]) != null; ) {
                    results[traffic.slot(window.completed())] = null;
                    traffic.finish(window, result);
                }
                while (window.due() > 0) {
                    long sequence = window.next();
                    traffic.start(sequence).whenComplete((result, failure) -> {
                        if (failure == null) {
                            next.accept(new Ended(sequence, result));
                        } else {
                            load.fail(failure);
                        }
                    });
                }
            } catch (RuntimeException wrong) {
                load.fail(wrong);
            }
        }
    }
}
