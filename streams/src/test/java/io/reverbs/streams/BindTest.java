package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Engine;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.testkit.javadsl.TestSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BindTest extends TwoEngines {
    enum Ending {
        UNBIND,
        CANCEL,
        FAILURE,
        ABRUPT_SHUTDOWN
    }

    private CompletionStage<?> greet(Engine to, String service) {
        return Source.single(bytes(5))
                .via(ReverbsStreams.of(client).outgoingConnection(to.address(), service))
                .runWith(Sink.head(), system);
    }

    @ParameterizedTest
    @EnumSource
    void anEndedBindingFreesItsNameAndItsBacklogAndKeepsWhatItEmitted(Ending ending) {
        String service = name();
        var bound = ReverbsStreams.of(server)
                .withBacklog(1)
                .bind(service)
                .toMat(TestSink.create(system), Keep.both())
                .run(materializer);
        ServerBinding binding = await(bound.first());
        var served = greet(server, service);
        Connection emitted = bound.second().requestNext();
        var waiting = greet(server, service);
        eventually(() -> server.sessions().size() == 2, "the second connection did not come");
        assertThat(failureOf(greet(server, service))).hasMessageContaining("backlog of 1");

        switch (ending) {
            case UNBIND -> {
                await(binding.unbind());
                bound.second().expectComplete();
            }
            case CANCEL -> bound.second().cancel();
            case FAILURE -> bound.second().cancel(new IllegalStateException("boom"));
            case ABRUPT_SHUTDOWN -> materializer.shutdown();
        }
        await(binding.whenUnbound());
        assertThat(failureOf(waiting)).hasMessageContaining("unbound");
        assertThat(failureOf(greet(server, service))).hasMessageContaining("NO_SUCH_SERVICE");
        emitted.handleWith(Flow.create(), system);
        assertThat(await(served)).isEqualTo(bytes(5));
    }

    @Test
    void aNameThatIsTakenFailsTheSecondBinding() {
        ServerBinding first = await(ReverbsStreams.of(server).bindAndHandle(name(), Flow.create(), system));
        assertThat(failureOf(ReverbsStreams.of(server).bindAndHandle(first.service(), Flow.create(), system)))
                .hasMessageContaining("bound already");
        assertThat(await(greet(server, first.service()))).isEqualTo(bytes(5));
    }

    @Test
    void aForgottenConnectionIsAbortedAndTheSourceEndsWithItsEngine() {
        Engine hasty = engine("session.connect-timeout = 2s");
        var bound = ReverbsStreams.of(hasty)
                .bind(name())
                .toMat(Sink.ignore(), Keep.both())
                .run(system);
        assertThat(failureOf(greet(hasty, await(bound.first()).service()))).hasMessageContaining("no stream took it");
        await(hasty.stop());
        await(bound.second());
    }
}
