package io.reverbs.testkit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionHandler;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What may pass what, in a session. */
class OrderTest extends TwoNodes {
    private static final int LARGE = 64 * 1024;

    /** The write fails as it is posted, so its listener runs in the midst of a burst. Bursts alternate their order. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theNoticeOfAChainThatAListenerStartsNeverGoesWithoutItsData(boolean oneBurstMore) {
        connect("");
        RemoteAddress readOnly = grant(lease(server, 8, 0), GrantTerms.READ);
        Buffer local = lease(client, 8, 0);
        Chain chain = Chain.start().write(local.all(), readOnly).thenNotify(Payload.EMPTY);
        List<Cause> causes = new ArrayList<>();
        OperationListener noting = (_, failure) -> causes.add(failure.cause());
        if (oneBurstMore) {
            session.onLoop(LoopSession::resume);
            fabric.run(ofMillis(1));
        }

        session.onLoop(loop ->
                loop.write(local.all(), readOnly, ofSeconds(1), (_, _) -> loop.run(chain, ofSeconds(1), noting, 0), 0));
        fabric.run(ofMillis(10));

        assertThat(causes).containsExactly(Cause.ACCESS_DENIED);
        assertThat(service.received).isEmpty();
    }

    /** With eight messages held, the session has read ahead as far as it will. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8})
    void repliesOfAnySizePassWhatAPausedHandlerHoldsBack(int held) {
        start("session { window = 64KiB, zero-copy-threshold = 4KiB }");
        Buffer large = lease(server, LARGE, 7);
        server.engine().bind("large", from -> {
            accepted = from;
            return new SessionHandler() {
                @Override
                public void onRequest(LoopSession on, long requestId, Message request) {
                    on.reply(requestId, request.length() == 0 ? large.all() : Payload.EMPTY);
                }
            };
        });
        session = fabric.await(client.engine().connect(server.address(), "large", clientService));
        session.onLoop(LoopSession::pause);
        fabric.run(ofMillis(1));
        for (int i = 0; i < held; i++) {
            accepted.onLoop(loop -> loop.tell(large.all()));
        }
        fabric.run(ofMillis(1));

        var pulled = session.request(ByteString.emptyByteString()).toCompletableFuture();
        var copied = session.request(PING);

        assertThat(fabric.await(copied).size()).isZero();
        assertThat(pulled).as("replies keep their order").isDone();
        assertThat(pulled.join().size()).isEqualTo(LARGE);
        assertThat(clientService.received).isEmpty();
        session.onLoop(LoopSession::resume);
        fabric.run(ofMillis(10));
        assertThat(clientService.received).hasSize(held);
    }
}
