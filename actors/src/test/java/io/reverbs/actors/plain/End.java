package io.reverbs.actors.plain;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Engine;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;

/** A plain connection with one region, and its completions one by one. */
final class End {
    static final int BYTES = 4096;

    record Completion(long id, Status status, int length) {}

    final PlainConnection connection;
    final MemorySegment memory = Arena.ofAuto().allocate(BYTES, 8);
    final MemoryRegion region;

    private final ActorSystem system;
    private final Queue<Completion> taken = new ArrayDeque<>();
    private SinkQueueWithCancel<CompletionBatch> stream;

    End(ActorSystem system, Engine engine, int depth) {
        this.system = system;
        connection = await(PlainConnections.of(engine).open(PlainSpec.of(depth, depth)));
        region = await(connection.register(memory, Access.LOCAL_WRITE | Access.REMOTE_READ | Access.REMOTE_WRITE));
    }

    static List<Completion> unpack(CompletionBatch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(i -> new Completion(batch.id(i), batch.status(i), batch.length(i)))
                .toList();
    }

    void pairWith(End other) {
        await(connection.connect(other.connection.address()));
        await(other.connection.connect(connection.address()));
    }

    void receive(long id) {
        connection.post(new ReceiveBatch(1, 1).receive(id).scatter(region, 0, BYTES));
    }

    void send(long id, int length) {
        connection.post(new SendBatch(1, 1).send(id).local(region, 0, length).flag(SendBatch.SIGNALLED));
    }

    Completion next() {
        assertThat(fill()).as("the stream goes on").isTrue();
        return taken.remove();
    }

    /** Up to the end of the stream. */
    List<Completion> rest() {
        List<Completion> rest = new ArrayList<>();
        while (fill()) {
            rest.add(taken.remove());
        }
        return rest;
    }

    Reason awaitEnd() {
        return await(connection.whenClosed()).reason();
    }

    private boolean fill() {
        if (stream == null) {
            stream = connection.completions().runWith(Sink.queue(), system);
        }
        if (taken.isEmpty()) {
            await(stream.pull()).map(End::unpack).ifPresent(taken::addAll);
        }
        return !taken.isEmpty();
    }
}
