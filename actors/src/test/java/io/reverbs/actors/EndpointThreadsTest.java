package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.engine.Counter;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.SessionHandler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the simulated fabric cannot show of endpoints: real threads. */
class EndpointThreadsTest {
    private static final int SENDERS = 3;
    private static final int MESSAGES = 3000;

    @AutoClose
    private final Node node = new Node();

    @Test
    void eachThreadsMessagesKeepTheirOrderWhileSessionsCloseUnderThem() {
        Engine server = node.engine("provider = soft, loop.count = 2");
        List<Integer> received = Collections.synchronizedList(new ArrayList<>());
        Endpoint.bind(server, "sink", _ -> new SessionHandler() {
            @Override
            public void onMessage(LoopSession session, Message message) {
                received.add(Integer.valueOf(Payloads.toByteString(message).utf8String()));
                if (received.size() % 500 == 0) {
                    session.close();
                }
            }
        });
        Destination sink = Endpoint.client(node.engine("provider = soft, loop.count = 2"), "sink")
                .to(server.address());

        IntStream.range(0, SENDERS)
                .mapToObj(sender -> CompletableFuture.runAsync(() -> send(sink, sender), Thread.ofPlatform()::start))
                .toList()
                .forEach(Node::await);

        assertThat(received).hasSize(SENDERS * MESSAGES).doesNotHaveDuplicates();
        IntStream.range(0, SENDERS)
                .forEach(sender -> assertThat(received.stream().filter(n -> n / MESSAGES == sender))
                        .isSorted());
        assertThat(server.stats().count(Counter.SESSIONS_OPENED)).isGreaterThan(2);
    }

    private static void send(Destination sink, int sender) {
        ArrayDeque<CompletionStage<Done>> window = new ArrayDeque<>();
        for (int i = 0; i < MESSAGES; i++) {
            window.add(sink.send(ByteString.fromString(String.valueOf(sender * MESSAGES + i))));
            if (window.size() > 50) {
                await(window.remove());
            }
        }
        window.forEach(Node::await);
    }
}
