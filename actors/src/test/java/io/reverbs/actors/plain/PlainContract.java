package io.reverbs.actors.plain;

import static io.reverbs.actors.Node.await;
import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Node;
import io.reverbs.actors.OnProvider;
import io.reverbs.actors.plain.End.Completion;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a plain connection does on any provider. */
abstract class PlainContract extends OnProvider {
    static final int DEPTH = 8;

    Node node;
    Engine here;
    Engine there;
    End a;
    End b;

    @BeforeAll
    void startNode() {
        node = newNode();
    }

    @BeforeEach
    void openEnds() {
        here = engine("");
        there = engine("");
        a = new End(node.system, here, DEPTH);
        b = new End(node.system, there, DEPTH);
    }

    @AfterEach
    void nothingIsLeft() {
        node.stopEngines();
        assertThat(here.stats().queuePairs() + there.stats().queuePairs()).isZero();
    }

    /** With these timeouts, a drain that had to wait for its deadline would fail the test. */
    Engine engine(String hocon) {
        return node.engine(provider() + """

                session.connect-timeout = 100s
                recovery { drain-timeout = 10m, deadline = 20m }
                """ + hocon);
    }

    @Test
    void itSendsWritesAndReadsWithReceivesPostedBeforeItWasConnected() {
        b.receive(1);
        a.pairWith(b);
        a.memory.set(JAVA_LONG, 0, 42);
        a.send(2, 8);
        assertThat(b.next()).isEqualTo(new Completion(1, Status.SUCCESS, 8));
        assertThat(a.next().id()).isEqualTo(2);

        long remote = b.memory.address();
        int key = b.region.remoteKey();
        a.connection.post(new SendBatch(2, 1)
                .write(3, remote + 8, key)
                .local(a.region, 0, 8)
                .read(4, remote, key)
                .local(a.region, 16, 16)
                .flag(SIGNALLED));
        assertThat(a.next()).extracting(Completion::id, Completion::status).containsExactly(4L, Status.SUCCESS);
        assertThat(a.memory.asSlice(16, 16).toArray(JAVA_LONG)).containsExactly(42, 42);
    }

    @Test
    void theManualsExampleSendsAMessage() {
        Engine engine = here;
        ActorSystem system = node.system;
        b.receive(1);
        PlainConnection connection = await(PlainConnections.of(engine).open(PlainSpec.of(16, 16)));
        MemoryRegion region = await(connection.register(Arena.ofAuto().allocate(4096), Access.LOCAL_WRITE));
        connection.post(new ReceiveBatch(1, 1).receive(1).scatter(region, 0, 2048));
        QueuePairAddress peersAddress = b.connection.address();
        await(b.connection.connect(connection.address()));
        await(connection.connect(peersAddress));
        connection.post(new SendBatch(1, 1).send(2).local(region, 2048, 64).flag(SIGNALLED));
        CompletionBatch first = await(connection.completions().runWith(Sink.head(), system));

        assertThat(first.id(0)).isEqualTo(2);
        assertThat(b.next()).isEqualTo(new Completion(1, Status.SUCCESS, 64));
    }

    @Test
    void batchesStayWholeAcrossBuffersAndThreads() {
        a.pairWith(b);
        CompletionStage<List<CompletionBatch>> batches =
                a.connection.completions().async().runWith(Sink.seq(), node.system);
        a.receive(0);
        for (int i = 0; i < DEPTH - 1; i++) {
            b.send(i, 1);
            b.next();
            a.receive(i + 1);
        }
        await(a.connection.close());

        assertThat(await(batches).stream().flatMap(batch -> End.unpack(batch).stream()))
                .extracting(Completion::id)
                .containsExactlyElementsOf(LongStream.range(0, DEPTH).boxed().toList());
    }

    @Test
    void roomReturnsOnlyAsTheStreamTakesCompletions() {
        a.pairWith(b);
        for (int i = 0; i < DEPTH; i++) {
            b.receive(i);
            a.send(i, 1);
        }
        IntStream.range(0, DEPTH).forEach(_ -> b.next());
        assertNoRoom(() -> a.send(DEPTH, 1));

        for (int i = DEPTH; i < 5 * DEPTH; i++) {
            assertThat(a.next().id()).isEqualTo(i - DEPTH);
            b.receive(i);
            a.send(i, 1);
            assertThat(b.next().id()).isEqualTo(i);
        }
        IntStream.range(0, DEPTH).forEach(b::receive);
        assertNoRoom(() -> b.receive(DEPTH));
    }

    @Test
    void aSignalledSendGivesBackTheRoomOfThoseBeforeIt() {
        a.pairWith(b);
        SendBatch full = new SendBatch(DEPTH, 1);
        for (int i = 0; i < DEPTH; i++) {
            full.write(i, b.memory.address(), b.region.remoteKey()).local(a.region, 0, 8);
        }
        full.flag(SIGNALLED);
        for (int round = 0; round < 3; round++) {
            a.connection.post(full);
            assertThat(a.next().id()).isEqualTo(DEPTH - 1);
        }
    }

    @Test
    void closingHandsBackWhatWasPostedEvenToAStreamThatStartsLater() {
        a.receive(1);
        a.receive(2);
        assertThat(await(a.connection.close()).reason()).isEqualTo(Reason.CLOSED);
        assertThat(here.stats().queuePairs()).isZero();
        assertThat(a.rest())
                .extracting(Completion::id, Completion::status)
                .containsExactly(tuple(1L, Status.FLUSHED), tuple(2L, Status.FLUSHED));
        assertThatThrownBy(() -> a.receive(3)).isInstanceOf(ConnectionException.class);
        assertThatThrownBy(() -> await(a.connection.register(a.memory, 0))).isInstanceOf(ConnectionException.class);
    }

    @Test
    void aKeyOfAnotherConnectionReachesNothingAndBreaksOnlyItsUser() {
        End neighbour = new End(node.system, there, DEPTH);
        End partner = new End(node.system, here, DEPTH);
        neighbour.pairWith(partner);
        a.pairWith(b);
        a.memory.set(JAVA_LONG, 0, 42);
        a.connection.post(new SendBatch(1, 1)
                .write(1, neighbour.memory.address(), neighbour.region.remoteKey())
                .local(a.region, 0, 8));

        assertThat(a.rest()).extracting(Completion::status).containsExactly(Status.REMOTE_ACCESS);
        assertThat(a.awaitEnd()).isEqualTo(Reason.BROKEN);
        assertThat(neighbour.memory.get(JAVA_LONG, 0)).isZero();
        neighbour.receive(2);
        partner.send(3, 1);
        assertThat(neighbour.next().status()).isEqualTo(Status.SUCCESS);
    }

    @Test
    void misuseIsRefusedAndLeavesItWorking() {
        assertThatThrownBy(() -> a.send(1, 1)).isInstanceOf(PostException.class);
        assertThatThrownBy(() -> await(a.connection.register(MemorySegment.ofArray(new byte[8]), 0)))
                .hasMessageContaining("native memory");
        assertThatThrownBy(() -> await(PlainConnections.of(here).open(PlainSpec.of(Integer.MAX_VALUE, 1))))
                .hasMessageContaining("allows depths");
        a.pairWith(b);
        assertThatThrownBy(() -> await(a.connection.connect(b.connection.address())))
                .hasMessageContaining("only once");
        assertThatThrownBy(() -> a.connection.post(new SendBatch(1, 1).invalidate(1, 7)))
                .hasMessageContaining("no memory windows");
        SendBatch dangling = new SendBatch(1, 1);
        try (Arena arena = Arena.ofShared()) {
            MemoryRegion region = await(a.connection.register(arena.allocate(8), 0));
            dangling.send(1).local(region, 0, 8).flag(SendBatch.INLINE);
        }
        assertThatThrownBy(() -> a.connection.post(dangling)).hasMessageContaining("inline data");

        b.receive(2);
        a.send(3, 1);
        assertThat(b.next().status()).isEqualTo(Status.SUCCESS);
        assertThatThrownBy(() -> await(b.connection.completions().runWith(Sink.ignore(), node.system)))
                .hasMessageContaining("only once");
    }

    @Test
    void itCountsTowardsTheQueuePairQuota() {
        Engine small = engine("admission { max-queue-pairs = 1, max-queue-pairs-per-principal = 1 }");
        End only = new End(node.system, small, 1);
        assertThatThrownBy(() -> new End(node.system, small, 1))
                .isInstanceOf(OperationException.class)
                .hasMessageContaining("max-queue-pairs");
        await(only.connection.close());
        new End(node.system, small, 1);
        assertThat(small.stats().queuePairs()).isOne();
    }

    @Test
    void cancellingTheStreamClosesIt() {
        a.connection.completions().runWith(Sink.cancelled(), node.system);
        assertThat(a.awaitEnd()).isEqualTo(Reason.CLOSED);
    }

    @Test
    void stoppingTheEngineClosesIt() {
        a.receive(1);
        await(here.stop());
        assertThat(a.awaitEnd()).isEqualTo(Reason.CLOSED);
        assertThat(a.rest()).extracting(Completion::status).containsExactly(Status.FLUSHED);
        assertThatThrownBy(() -> new End(node.system, here, 1)).isInstanceOf(OperationException.class);
    }

    @Test
    void theDeathOfItsActorClosesIt() {
        a.receive(1);
        stopActors("plain-*");
        assertThat(a.awaitEnd()).isEqualTo(Reason.LOCAL_FAILURE);
        assertThat(a.rest()).extracting(Completion::status).containsExactly(Status.FLUSHED);
        assertThat(here.stats().queuePairs()).isZero();
    }

    @Test
    void theLossOfTheDeviceClosesIt() {
        stopActors("poller-*");
        assertThat(a.awaitEnd()).isEqualTo(Reason.DEVICE_REMOVED);
        assertThat(here.stats().queuePairs()).isZero();
    }

    private void stopActors(String name) {
        node.system
                .actorSelection("/system/reverbs-" + here.settings().name() + "-*/" + name)
                .tell(PoisonPill.getInstance(), null);
    }

    private static void assertNoRoom(Runnable post) {
        assertThatThrownBy(post::run).isInstanceOfSatisfying(PostException.class, refusal -> {
            assertThat(refusal.errno()).isEqualTo(VerbsException.ENOMEM);
            assertThat(refusal.accepted()).isZero();
        });
    }
}
