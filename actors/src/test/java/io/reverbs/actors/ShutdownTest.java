package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionHandler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;

class ShutdownTest extends TwoEngines {
    private static final ByteString HELLO = ByteString.fromString("hello");

    @Test
    void aStoppedEngineLeavesNoThreadAndItsNameAndDoesNotDisturbAnother() throws InterruptedException {
        connect("", ECHO);
        ReverbsSettings settings =
                node.settings(provider() + ", loop.count = 2").withName("passing");
        Engine passing = Reverbs.get(node.system).start(settings);
        await(await(passing.connect(server.address(), "service")).request(HELLO));
        assertThatIllegalStateException()
                .isThrownBy(() -> Reverbs.get(node.system).start(settings))
                .withMessageContaining("reverbs.name");

        List<Thread> threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("reverbs-passing-"))
                .toList();
        await(passing.stop());

        assertThat(threads).hasSizeGreaterThanOrEqualTo(2);
        for (Thread thread : threads) {
            // Sooner than an idle pool thread would leave by itself.
            assertThat(thread.join(Duration.ofSeconds(8))).as(thread.getName()).isTrue();
        }
        assertThat(await(session.request(HELLO))).isEqualTo(HELLO);
        await(Reverbs.get(node.system).start(settings).stop());
    }

    @Test
    void coordinatedShutdownDrainsBeforeRemotingGoes() {
        Engine staying = engine("");
        CompletableFuture<Session> far = new CompletableFuture<>();
        AtomicInteger received = new AtomicInteger();
        staying.bind("service", opened -> {
            far.complete(opened);
            return new SessionHandler() {
                @Override
                public void onOpen(LoopSession loop) {
                    loop.pause();
                }

                @Override
                public void onMessage(LoopSession loop, Message message) {
                    received.incrementAndGet();
                }
            };
        });
        try (Node leaving = new Node()) {
            Session open = await(leaving.engine(provider()).connect(staying.address(), "service"));
            for (int i = 0; i < 3; i++) {
                open.send(Payload.of(new byte[1 << 20]));
            }
            CompletionStage<Done> last = open.send(HELLO);

            CompletionStage<Done> shutdown =
                    CoordinatedShutdown.get(leaving.system).runAll(CoordinatedShutdown.unknownReason());
            await(far).onLoop(LoopSession::resume);

            await(last);
            await(shutdown);
            assertThat(await(await(far).whenClosed()).reason()).isEqualTo(CloseReason.GRACEFUL);
            assertThat(received).hasValue(4);
        }
    }
}
