package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.FlowShape;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.stage.AbstractInOutHandler;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStage;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.util.ByteString;

/**
 * The application of every subject that is a stream: an element for each message. {@code frame} makes the element of an
 * array whose first {@code headerBytes} are the subject's to fill.
 */
public final class StreamStages {
    private StreamStages() {}

    /** For one connection. */
    public static Flow<ByteString, ByteString, NotUsed> replier(
            Trial trial, int headerBytes, Function<byte[], ByteString> frame, Consumer<Throwable> failure) {
        var responder = new Responder(new Payload(trial.size()));
        return Flow.fromFunction(request -> {
            byte[] reply = new byte[headerBytes + Payload.REPLY_BYTES];
            try {
                long sequence = responder.accept(bytes(request), headerBytes, request.size() - headerBytes);
                Payload.REPLY.write(MemorySegment.ofArray(reply), headerBytes, sequence);
            } catch (RunFailure cause) {
                failure.accept(cause);
            }
            return frame.apply(reply);
        });
    }

    /** For one connection. */
    public static Flow<ByteString, ByteString, NotUsed> requester(
            Trial trial, int headerBytes, Function<byte[], ByteString> frame, Load load) {
        return Flow.fromGraph(new Requester(trial, headerBytes, frame, load));
    }

    private static MemorySegment bytes(ByteString frame) {
        return MemorySegment.ofBuffer(frame.asByteBuffer());
    }

    /** Takes replies in and puts requests out, within the stream's own actor. */
    private static final class Requester extends GraphStage<FlowShape<ByteString, ByteString>> {
        private final Inlet<ByteString> in = Inlet.create("replies");
        private final Outlet<ByteString> out = Outlet.create("requests");
        private final HeapRequests requests;
        private final int headerBytes;
        private final Function<byte[], ByteString> frame;
        private final Load load;
        private final Window window;

        Requester(Trial trial, int headerBytes, Function<byte[], ByteString> frame, Load load) {
            this.headerBytes = headerBytes;
            this.frame = frame;
            this.requests = new HeapRequests(trial, headerBytes);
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
                            window.reply(bytes(reply), headerBytes, reply.size() - headerBytes);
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
                    push(out, frame.apply(requests.stamped(window.next())));
                }
            }
        }
    }
}
