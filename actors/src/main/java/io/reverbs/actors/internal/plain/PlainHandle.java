package io.reverbs.actors.internal.plain;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.plain.PlainConnection;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.javadsl.Source;

/** A plain connection for any thread. */
final class PlainHandle implements PlainConnection {
    private final Loop loop;
    private final ActorRef<PlainActor.Command> actor;
    private final PlainHome.Parts parts;
    private final Replies replies;
    private final AtomicBoolean streamed = new AtomicBoolean();

    PlainHandle(Loop loop, ActorRef<PlainActor.Command> actor, PlainHome.Parts parts, Replies replies) {
        this.loop = loop;
        this.actor = actor;
        this.parts = parts;
        this.replies = replies;
    }

    @Override
    public QueuePairAddress address() {
        return parts.resources().address;
    }

    @Override
    public CompletionStage<MemoryRegion> register(MemorySegment memory, int access) {
        return ask(reply -> new PlainActor.Register(memory, access, reply));
    }

    @Override
    public CompletionStage<Done> connect(QueuePairAddress remote) {
        return ask(reply -> new PlainActor.Pair(remote, reply));
    }

    @Override
    public CompletionStage<PrivateData> connect(ConnectSpec spec) {
        return ask(reply -> new PlainActor.Connect(spec, reply));
    }

    @Override
    public CompletionStage<Done> accept(ConnectionRequest request, PrivateData data) {
        return ask(reply -> new PlainActor.Accept(request, data, reply));
    }

    @Override
    public void post(SendBatch batch) {
        parts.work().post(batch);
    }

    @Override
    public void post(ReceiveBatch batch) {
        parts.work().post(batch);
    }

    @Override
    public Source<CompletionBatch, NotUsed> completions() {
        return Source.fromMaterializer((_, _) -> streamed.getAndSet(true) ? secondStream() : firstStream())
                .mapMaterializedValue(_ -> NotUsed.notUsed());
    }

    @Override
    public CompletionStage<ConnectionException> close() {
        actor.tell(new PlainActor.Close());
        return whenClosed();
    }

    @Override
    public CompletionStage<ConnectionException> whenClosed() {
        return replies.whenClosed();
    }

    @SuppressWarnings("serial") // Pekko's function types are Serializable, and these are never serialised.
    private Source<CompletionBatch, NotUsed> firstStream() {
        return Source.unfoldAsync(
                        NotUsed.notUsed(),
                        state -> next().thenApply(batch -> batch.map(found -> Pair.create(state, found))))
                .watchTermination((unused, ended) -> {
                    ended.whenComplete((_, _) -> actor.tell(new PlainActor.Close()));
                    return unused;
                });
    }

    private static Source<CompletionBatch, NotUsed> secondStream() {
        return Source.failed(new IllegalStateException("A plain connection's completions can be run only once"));
    }

    private CompletableFuture<Optional<CompletionBatch>> next() {
        CompletableFuture<Optional<CompletionBatch>> next = new CompletableFuture<>();
        loop.execute(() -> parts.completions().request(next));
        return next;
    }

    private <T> CompletionStage<T> ask(Function<CompletableFuture<T>, PlainActor.Command> command) {
        CompletableFuture<T> reply = replies.expect();
        actor.tell(command.apply(reply));
        return reply;
    }
}
