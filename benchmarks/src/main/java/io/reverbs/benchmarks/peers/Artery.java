package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import java.io.Closeable;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;

/** Two actors over Pekko's Artery TCP. Messages are byte arrays, which Pekko serializes straight into its buffers. */
public final class Artery implements Subject {
    private static final int ENVELOPE_BYTES = 4096;
    private static final int DEFAULT_FRAME_BYTES = 256 * 1024;
    private static final int DEFAULT_QUEUE_LENGTH = 3072;

    private enum Signal {
        SEND
    }

    @Override
    public List<Api> apis() {
        return List.of(Api.ACTOR);
    }

    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) {
        ActorSystem system = start(trial);
        ActorRef replier = system.actorOf(Props.create(Replier.class, () -> new Replier(trial, failure)), "replier");
        String path = replier.path()
                .toStringWithAddress(((ExtendedActorSystem) system).provider().getDefaultAddress());
        return new Server(path, PekkoSystems.closing(system));
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) {
        ActorSystem system = start(trial);
        ActorRef replier = system.actorSelection(address)
                .resolveOne(Duration.ofSeconds((long) Math.ceil(trial.timing().patience())))
                .toCompletableFuture()
                .join();
        Window window = load.open();
        ActorRef requester =
                system.actorOf(Props.create(Requester.class, () -> new Requester(trial, replier, window, load)));
        Runnable send = () -> requester.tell(Signal.SEND, ActorRef.noSender());
        load.onSchedule(send);
        send.run();
        return PekkoSystems.closing(system);
    }

    private static ActorSystem start(Trial trial) {
        return PekkoSystems.start(Map.of(
                "pekko.actor.provider",
                "remote",
                "pekko.remote.artery.advanced.maximum-frame-size",
                Math.max(DEFAULT_FRAME_BYTES, trial.size() + ENVELOPE_BYTES),
                "pekko.remote.artery.advanced.outbound-message-queue-size",
                Math.max(DEFAULT_QUEUE_LENGTH, 2 * trial.depth())));
    }

    private static final class Replier extends UntypedAbstractActor {
        private final Responder responder;
        private final Consumer<Throwable> failure;

        Replier(Trial trial, Consumer<Throwable> failure) {
            this.responder = new Responder(new Payload(trial.size()));
            this.failure = failure;
        }

        @Override
        public void onReceive(Object message) {
            try {
                byte[] request = (byte[]) message;
                long sequence = responder.accept(MemorySegment.ofArray(request), 0, request.length);
                byte[] reply = new byte[Payload.REPLY_BYTES];
                Payload.REPLY.write(MemorySegment.ofArray(reply), 0, sequence);
                getSender().tell(reply, ActorRef.noSender());
            } catch (RuntimeException cause) {
                failure.accept(cause);
            }
        }
    }

    private static final class Requester extends UntypedAbstractActor {
        private final HeapRequests requests;
        private final ActorRef replier;
        private final Window window;
        private final Load load;

        Requester(Trial trial, ActorRef replier, Window window, Load load) {
            this.requests = new HeapRequests(trial, 0);
            this.replier = replier;
            this.window = window;
            this.load = load;
        }

        @Override
        public void onReceive(Object message) {
            try {
                if (message instanceof byte[] reply) {
                    window.reply(MemorySegment.ofArray(reply), 0, reply.length);
                }
                for (int due = window.due(); due > 0; due--) {
                    replier.tell(requests.stamped(window.next()), getSelf());
                }
            } catch (RuntimeException cause) {
                load.fail(cause);
            }
        }
    }
}
