package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import java.io.Closeable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.FlowShape;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Framing;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Tcp;
import org.apache.pekko.stream.stage.AbstractInOutHandler;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStage;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.util.ByteString;

/** Pekko Streams' {@code Tcp}: one fused stream in each process, an element for each message, and batched writes. */
public final class PekkoTcp implements Subject {
    private static final int BATCH_BYTES = 256 * 1024;

    @Override
    public List<Api> apis() {
        return List.of(Api.STREAM);
    }

    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) {
        ActorSystem system = PekkoSystems.start(Map.of());
        var responder = new Responder(new Payload(trial.size()));
        Flow<ByteString, ByteString, NotUsed> replier = Flow.fromFunction(request -> {
            byte[] reply = new byte[Integer.BYTES + Payload.REPLY_BYTES];
            try {
                long sequence = responder.accept(bytes(request), Integer.BYTES, request.size() - Integer.BYTES);
                Payload.REPLY.write(MemorySegment.ofArray(reply), Integer.BYTES, sequence);
            } catch (RunFailure cause) {
                failure.accept(cause);
            }
            return frame(reply);
        });
        Tcp.ServerBinding binding = Tcp.get(system)
                .bind(LOOPBACK, 0)
                .to(Sink.foreach(connection -> connection.handleWith(framed(trial.size(), replier), system)))
                .run(system)
                .toCompletableFuture()
                .join();
        return new Server(Integer.toString(binding.localAddress().getPort()), PekkoSystems.closing(system));
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) {
        ActorSystem system = PekkoSystems.start(Map.of());
        Tcp.get(system)
                .outgoingConnection(LOOPBACK, Integer.parseInt(address))
                .join(framed(Payload.REPLY_BYTES, Flow.fromGraph(new Requester(trial, load))))
                .run(system)
                .toCompletableFuture()
                .join();
        return PekkoSystems.closing(system);
    }

    private static Flow<ByteString, ByteString, NotUsed> framed(
            int incomingSize, Flow<ByteString, ByteString, NotUsed> application) {
        return Framing.lengthField(Integer.BYTES, 0, Integer.BYTES + incomingSize, ByteOrder.BIG_ENDIAN)
                .via(application)
                .batchWeighted(BATCH_BYTES, frame -> (long) frame.size(), frame -> frame, ByteString::concat);
    }

    private static ByteString frame(byte[] array) {
        ByteBuffer.wrap(array).putInt(array.length - Integer.BYTES);
        return ByteString.fromArrayUnsafe(array);
    }

    private static MemorySegment bytes(ByteString frame) {
        return MemorySegment.ofBuffer(frame.asByteBuffer());
    }

    /** Takes replies in and puts requests out, within the stream's own actor. */
    private static final class Requester extends GraphStage<FlowShape<ByteString, ByteString>> {
        private final Inlet<ByteString> in = Inlet.create("replies");
        private final Outlet<ByteString> out = Outlet.create("requests");
        private final HeapRequests requests;
        private final Load load;
        private final Window window;

        Requester(Trial trial, Load load) {
            this.requests = new HeapRequests(trial, Integer.BYTES);
            this.load = load;
            this.window = load.open();
        }

        @Override
        public FlowShape<ByteString, ByteString> shape() {
            return FlowShape.of(in, out);
        }

        @Override
        public GraphStageLogic createLogic(Attributes attributes) {
            return new Logic();
        }

        private final class Logic extends GraphStageLogic {
            Logic() {
                super(shape());
                setHandlers(in, out, new AbstractInOutHandler() {
                    @Override
                    public void onPush() {
                        ByteString reply = grab(in);
                        try {
                            window.reply(bytes(reply), Integer.BYTES, reply.size() - Integer.BYTES);
                        } catch (RunFailure cause) {
                            load.fail(cause);
                        }
                        pull(in);
                        send();
                    }

                    @Override
                    public void onPull() {
                        send();
                    }
                });
            }

            @Override
            public void preStart() {
                AsyncCallback<NotUsed> wake = createAsyncCallback(_ -> send());
                load.onSchedule(() -> wake.invoke(NotUsed.getInstance()));
                pull(in);
            }

            @Override
            public void postStop() {
                load.fail(new RunFailure("the stream ended before the run did"));
            }

            private void send() {
                if (window.due() > 0 && isAvailable(out)) {
                    push(out, frame(requests.stamped(window.next())));
                }
            }
        }
    }
}
