package io.reverbs.streams.internal;

import io.reverbs.actors.Payloads;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.stage.AbstractGraphStageWithMaterializedValue;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.InHandler;
import org.apache.pekko.util.ByteString;

/** Sends each element as a message. It starts when its socket is given a {@link Pipe}. */
public final class SendStage<T> extends AbstractGraphStageWithMaterializedValue<SinkShape<T>, SendStage.Ends> {
    /** What it materializes. {@code delivered} completes when the peer's end has taken every element. */
    public record Ends(CompletableFuture<Pipe> socket, CompletionStage<Done> delivered) {}

    /** Turns an element into messages of at most {@code most} bytes, each of which owns its lease if it has one. */
    private interface Cutter<T> {
        void cut(T element, int most, Consumer<Payload> messages);
    }

    /** A batch this large does not wait for more, so that the loop sends it while the stream makes the next. */
    private static final int FULL_BATCH = 512 * 1024;

    private static final int FULL_BATCH_ELEMENTS = 128;

    private final Inlet<T> in = Inlet.create("ReverbsSend.in");
    private final SinkShape<T> shape = SinkShape.of(in);
    private final Cutter<T> cutter;

    private SendStage(Cutter<T> cutter) {
        this.cutter = cutter;
    }

    public static Sink<ByteString, Ends> ofBytes() {
        return Sink.fromGraph(new SendStage<ByteString>((bytes, most, messages) -> {
            ByteString rest = bytes;
            for (; rest.size() > most; rest = rest.drop(most)) {
                messages.accept(Payloads.of(rest.take(most)));
            }
            messages.accept(Payloads.of(rest));
        }));
    }

    public static Sink<Buffer, Ends> ofBuffers() {
        return Sink.fromGraph(new SendStage<Buffer>((buffer, most, messages) -> {
            try (buffer) {
                for (long at = 0; at < buffer.size(); at += most) {
                    messages.accept(buffer.retain().slice(at, Math.min(most, buffer.size() - at)));
                }
            }
        }));
    }

    @Override
    public SinkShape<T> shape() {
        return shape;
    }

    @Override
    public Pair<GraphStageLogic, Ends> createLogicAndMaterializedValuePair(Attributes attributes) {
        Logic logic = new Logic();
        return Pair.create(logic, new Ends(logic.socket, logic.delivered));
    }

    private final class Logic extends PluggedLogic implements InHandler {
        private final CompletableFuture<Done> delivered = new CompletableFuture<>();
        private final Consumer<Payload> toBatch = this::add;

        /** A call to itself runs when the stream has nothing else to do, which is where a batch ends. */
        private final AsyncCallback<NotUsed> whenIdle = createAsyncCallback(_ -> handOver());

        private List<Payload> batch = new ArrayList<>();
        private long batchCost;

        Logic() {
            super(shape);
            setHandler(in, this);
        }

        @Override
        void onPlugged(Pipe pipe) {
            AsyncCallback<Outflow.Report> reports = createAsyncCallback(this::onReport);
            pipe.onLoop(() -> pipe.outflow.attach(reports::invoke));
            if (isClosed(in)) {
                onUpstreamFinish();
            } else {
                pull(in);
            }
        }

        @Override
        public void onPush() {
            boolean first = batch.isEmpty();
            try {
                cutter.cut(grab(in), pipe().maxMessageSize, toBatch);
            } catch (RuntimeException unusable) {
                stopWith(unusable);
                return;
            }
            if (batchCost >= FULL_BATCH || batch.size() >= FULL_BATCH_ELEMENTS) {
                handOver();
            } else if (first) {
                whenIdle.invoke(NotUsed.getInstance());
            }
            pullIfRoom();
        }

        @Override
        public void onUpstreamFinish() {
            setKeepGoing(true);
            if (isPlugged()) {
                handOver();
                pipe().onLoop(pipe().outflow::finish);
            }
        }

        @Override
        public void onUpstreamFailure(Throwable cause) {
            stopWith(cause);
        }

        @Override
        public void postStop() {
            batch.forEach(Outflow::release);
            if (!delivered.isDone()) {
                Throwable cause = failure();
                delivered.completeExceptionally(cause);
                leavePipe(pipe -> pipe.abort(cause));
            }
        }

        private void add(Payload message) {
            long cost = Credit.costOf(message);
            batch.add(message);
            batchCost += cost;
            pipe().outflow.credit.give(cost);
        }

        private void handOver() {
            if (!batch.isEmpty()) {
                List<Payload> full = batch;
                Pipe pipe = pipe();
                batch = new ArrayList<>(full.size());
                batchCost = 0;
                pipe.onLoop(() -> pipe.outflow.offer(full));
            }
        }

        private void onReport(Outflow.Report report) {
            switch (report) {
                case Outflow.HasRoom _ -> pullIfRoom();
                case Outflow.Delivered _ -> {
                    delivered.complete(Done.done());
                    completeStage();
                }
                case Outflow.Failed(Throwable cause) -> {
                    delivered.completeExceptionally(cause);
                    failStage(cause);
                }
            }
        }

        private void pullIfRoom() {
            if (!hasBeenPulled(in) && !isClosed(in) && pipe().outflow.credit.hasRoom()) {
                pull(in);
            }
        }
    }
}
