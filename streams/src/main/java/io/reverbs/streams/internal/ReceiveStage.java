package io.reverbs.streams.internal;

import io.reverbs.actors.Payloads;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.SubscriptionWithCancelException;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.stage.AbstractGraphStageWithMaterializedValue;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.OutHandler;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Emits an element for each message. It starts when the socket that it materializes is given a {@link Pipe}. */
public final class ReceiveStage<T>
        extends AbstractGraphStageWithMaterializedValue<SourceShape<T>, CompletableFuture<Pipe>> {
    private final Outlet<T> out = Outlet.create("ReverbsReceive.out");
    private final SourceShape<T> shape = SourceShape.of(out);
    private final Function<Message, T> keep;

    /** @param keep runs on the loop */
    private ReceiveStage(Function<Message, T> keep) {
        this.keep = keep;
    }

    public static Source<ByteString, CompletableFuture<Pipe>> ofBytes() {
        return Source.fromGraph(new ReceiveStage<>(Payloads::toByteString));
    }

    /** A large message stays in the buffer that it was read into. A small one is copied to a lease, off the loop. */
    public static Source<Buffer, CompletableFuture<Pipe>> ofBuffers(Loans loans) {
        Function<Message, Optional<Supplier<CompletionStage<Buffer>>>> keep = message -> {
            Buffer pulled = message.retainBuffer();
            if (pulled != null) {
                CompletionStage<Buffer> lent = CompletableFuture.completedFuture(loans.lend(pulled));
                return Optional.of(() -> lent);
            }
            ByteString bytes = Payloads.toByteString(message);
            return bytes.isEmpty()
                    ? Optional.empty()
                    : Optional.of(() -> loans.lease(bytes.size()).thenApply(buffer -> Chunks.fill(buffer, bytes)));
        };
        return Source.fromGraph(new ReceiveStage<>(keep))
                .filter(Optional::isPresent)
                .mapAsync(1, kept -> kept.orElseThrow().get())
                .addAttributes(Chunks.NEVER_SKIP);
    }

    @Override
    public SourceShape<T> shape() {
        return shape;
    }

    @Override
    public Pair<GraphStageLogic, CompletableFuture<Pipe>> createLogicAndMaterializedValuePair(Attributes attributes) {
        Logic logic = new Logic();
        return Pair.create(logic, logic.socket);
    }

    private record Batch<T>(Iterator<T> elements, long cost) {}

    private final class Logic extends PluggedLogic implements OutHandler {
        private final AsyncCallback<Runnable> fromLoop = createAsyncCallback(Runnable::run);
        private final ArrayDeque<Batch<T>> batches = new ArrayDeque<>();

        /** How the stage ends once its batches have gone. */
        private @Nullable Runnable ending;

        private boolean pipeKnowsEnd;

        Logic() {
            super(shape);
            setHandler(out, this);
        }

        @Override
        void onPlugged(Pipe pipe) {
            pipe.onLoop(() -> pipe.inflow.attach(new Collector()));
        }

        @Override
        public void onPull() {
            Batch<T> batch = batches.peek();
            if (batch == null) {
                return;
            }
            push(out, batch.elements.next());
            if (!batch.elements.hasNext()) {
                batches.remove();
                repay(batch.cost);
                endIfEmpty();
            }
        }

        @Override
        public void onDownstreamFinish(Throwable cause) {
            if (cause instanceof SubscriptionWithCancelException.NonFailureCancellation) {
                pipeKnowsEnd = true;
                leavePipe(pipe -> pipe.inflow.cancel());
                completeStage();
            } else {
                stopWith(cause);
            }
        }

        @Override
        public void postStop() {
            if (!pipeKnowsEnd) {
                Throwable cause = failure();
                leavePipe(pipe -> pipe.abort(cause));
            }
        }

        private void onBatch(Batch<T> batch) {
            batches.add(batch);
            if (isAvailable(out)) {
                onPull();
            }
        }

        private void onEnd(Runnable end, boolean afterWhatArrived) {
            ending = end;
            if (!afterWhatArrived) {
                batches.clear();
            }
            endIfEmpty();
        }

        private void endIfEmpty() {
            if (ending != null && batches.isEmpty()) {
                pipeKnowsEnd = true;
                ending.run();
            }
        }

        private void repay(long cost) {
            Pipe pipe = pipe();
            if (pipe.inflow.credit.take(cost)) {
                pipe.onLoop(pipe.inflow::onRead);
            }
        }

        /** The loop owns it. */
        private final class Collector implements Inflow.Reader {
            private List<T> elements = new ArrayList<>();

            @Override
            public void keep(Message message) {
                elements.add(keep.apply(message));
            }

            @Override
            public void handOver(long cost) {
                Batch<T> batch = new Batch<>(elements.iterator(), cost);
                elements = new ArrayList<>(elements.size());
                fromLoop.invoke(() -> onBatch(batch));
            }

            @Override
            public void finish() {
                fromLoop.invoke(() -> onEnd(() -> completeStage(), true));
            }

            @Override
            public void fail(Throwable cause, boolean afterWhatArrived) {
                fromLoop.invoke(() -> onEnd(() -> failStage(cause), afterWhatArrived));
            }
        }
    }
}
