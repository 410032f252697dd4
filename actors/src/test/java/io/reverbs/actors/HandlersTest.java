package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Payload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;

class HandlersTest extends TwoEngines {
    private static final String SMALL_WINDOW = "session.window = 64KiB";
    private static final Payload QUARTER_WINDOW = Payload.of(new byte[16_000]);
    /** Two windows of them are unsettled when the handler pauses, and one more window waits in the session. */
    private static final int UNSETTLED = 8;

    private static final int WAITING = 4;

    private BlockingQueue<Inbound> connectToActor(String hocon) {
        BlockingQueue<Inbound> mailbox = new LinkedBlockingQueue<>();
        connect(hocon, Handlers.toActor(Adapter.spawnAnonymous(node.system, Behaviors.<Inbound>receiveMessage(in -> {
            mailbox.add(in);
            return Behaviors.same();
        }))));
        assertThat(next(mailbox)).isEqualTo(new Inbound.Opened(accepted));
        return mailbox;
    }

    private void assertPeerIsHeldBack() {
        assertThat(failureOf(session.withTimeout(Duration.ofMillis(100)).send(QUARTER_WINDOW)))
                .hasMessageStartingWith("NOT_EXECUTED, TIMED_OUT");
    }

    @Test
    void anActorGetsTheWholeSessionInOrder() {
        BlockingQueue<Inbound> mailbox = connectToActor("");
        session.send(ByteString.fromString("note"));
        CompletionStage<ByteString> answered = session.request(ByteString.fromString("yes?"));
        CompletionStage<ByteString> failed = session.request(ByteString.fromString("no?"));
        session.onLoop(LoopSession::finish);

        assertThat(((Inbound.Received) next(mailbox)).bytes().utf8String()).isEqualTo("note");
        Inbound.Request first = (Inbound.Request) next(mailbox);
        ((Inbound.Request) next(mailbox)).fail("not today");
        first.reply(first.bytes().take(3));
        first.fail("too late to matter");

        assertThat(await(answered).utf8String()).isEqualTo("yes");
        assertThat(failureOf(failed)).hasMessageContainingAll("REQUEST_FAILED", "not today");
        assertThat(next(mailbox)).isInstanceOf(Inbound.Finished.class);
        session.close();
        assertThat(next(mailbox)).isInstanceOf(Inbound.Closed.class);
    }

    @Test
    void anActorThatSettlesNothingHoldsItsPeerBackUntilItDoes() {
        BlockingQueue<Inbound> mailbox = connectToActor(SMALL_WINDOW);
        for (int i = 0; i < UNSETTLED + WAITING; i++) {
            await(session.send(QUARTER_WINDOW));
        }
        assertPeerIsHeldBack();
        assertThat(mailbox.size()).isLessThanOrEqualTo(UNSETTLED);

        for (int i = 0; i < UNSETTLED + WAITING; i++) {
            ((Inbound.Received) next(mailbox)).done();
        }
        await(session.send(QUARTER_WINDOW));
    }

    @Test
    void aSlowServiceHoldsItsPeerBackAndThenAnswersAll() {
        CompletableFuture<ByteString> slow = new CompletableFuture<>();
        AtomicInteger calls = new AtomicInteger();
        connect(SMALL_WINDOW, Handlers.answering((_, _) -> {
            calls.incrementAndGet();
            return slow;
        }));
        List<CompletionStage<ByteString>> requests = new ArrayList<>();
        while (requests.size() < UNSETTLED + WAITING) {
            requests.add(session.request(QUARTER_WINDOW));
        }
        assertPeerIsHeldBack();
        assertThat(calls).hasValueLessThanOrEqualTo(UNSETTLED);

        slow.complete(ByteString.fromString("done"));
        assertThat(requests).allMatch(request -> await(request).utf8String().equals("done"));
    }

    @Test
    void howeverAServiceFailsOnlyThatRequestDoes() {
        connect("", Handlers.answering((_, request) -> switch (request.utf8String()) {
            case "throws" -> throw new IllegalStateException("throws");
            case "fails" -> CompletableFuture.failedStage(new IllegalStateException("fails"));
            case "null" -> CompletableFuture.completedStage(null);
            default -> CompletableFuture.completedStage(request);
        }));
        for (String way : List.of("throws", "fails", "null")) {
            assertThat(failureOf(session.request(ByteString.fromString(way))))
                    .hasMessageContainingAll("REQUEST_FAILED", way);
        }
        assertThat(await(session.request(ByteString.fromString("fine"))).utf8String())
                .isEqualTo("fine");
    }
}
