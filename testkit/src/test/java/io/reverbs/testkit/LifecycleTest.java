package io.reverbs.testkit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.SessionEvent;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing, stopping, and the loss of an engine's own device or actors. */
class LifecycleTest extends TwoNodes {
    @Test
    void aGracefulCloseDrainsBothWaysThroughARebuild() {
        connect("session { packet-size = 256, window = 1KiB }");
        var sends = Stream.concat(sendNumbered(session, 300).stream(), sendNumbered(accepted, 300).stream())
                .toList();
        client.device().failRequest(5, Status.RETRY_EXCEEDED, TestDevice.Moment.AFTER_EFFECT);

        session.close();

        assertFails(session.send(PING), Outcome.NOT_EXECUTED, Cause.SESSION_CLOSED);
        assertCloses(session, CloseReason.GRACEFUL);
        assertCloses(accepted, CloseReason.GRACEFUL);
        sends.forEach(fabric::await);
        assertThat(service.received).isEqualTo(numbers(300)).isEqualTo(clientService.received);
        assertThat(client.events().all(SessionEvent.Rebuilt.class)).hasSize(1);
    }

    @Test
    void aCloseThatCannotDrainEndsAtItsTimeout() {
        connect("session.close-timeout = 1s");
        server.freeze();
        var send = session.send(PING);

        session.close();

        assertThat(timed(() -> assertCloses(session, CloseReason.CLOSE_TIMED_OUT)))
                .isBetween(ofSeconds(1), ofMillis(1010));
        assertFails(send, Outcome.UNKNOWN, Cause.SESSION_CLOSED);
    }

    @Test
    void stoppingOneEngineUnderLoadLeavesAnotherInItsActorSystemAlone() {
        connect("");
        TestNode other = fabric.node("other");
        Session survivor = open(other);
        var stopping = sendNumbered(session, 2000);
        var going = sendNumbered(survivor, 2000);

        fabric.await(client.engine().stop());

        stopping.forEach(fabric::await);
        going.forEach(fabric::await);
        assertCloses(accepted, CloseReason.GRACEFUL);
        assertWorks(survivor);
        assertThat(other.events().all(SessionEvent.class)).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_EVENTS", "PURGES_COMPLETIONS"})
    void aRemovedDeviceEndsItsOperationsAndIsOpenedAgainWhenItReturns(Habit habit) {
        connect("", habit);
        Buffer kept = lease(client, 8, 0);
        client.device().remove();

        assertThat(fabric.awaitFailure(session.request(PING)).closeReason()).contains(CloseReason.DEVICE_FAILED);
        fabric.run(ofSeconds(5));
        assertThat(fabric.awaitFailure(client.engine().connect(server.address(), Service.NAME))
                        .closeReason())
                .contains(CloseReason.DEVICE_FAILED);
        client.device().heal();
        fabric.run(ofSeconds(3));

        reconnect();
        fabric.await(session.read(grant(lease(server, 8, 7), GrantTerms.READ), kept.all()));
        assertThat(kept.getLong(0)).isEqualTo(7);
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "OPEN_DEVICE",
                "ALLOCATE_DOMAIN",
                "CREATE_CHANNEL",
                "CREATE_COMPLETION_QUEUE",
                "CREATE_SHARED_QUEUE",
                "REGISTER",
                "POST_RECEIVE"
            })
    void afterAFatalQueueEventTheDeviceIsReopenedWhicheverCallFailsOnTheWay(VerbsCall call) {
        connect("");
        client.device().raise(DeviceEvent.Kind.QUEUE_FATAL);
        assertCloses(session, CloseReason.DEVICE_FAILED);
        client.device().failCall(call, 2, VerbsException.ENOMEM);
        fabric.run(ofSeconds(1));

        reconnect();

        assertWorks(session);
        assertThat(fabric.story()).contains(call + " fails");
    }

    @Test
    void anEventThatIsNotTrueBreaksNothing() {
        connect("");
        client.device().raise(DeviceEvent.Kind.PORT_DOWN);
        client.device().raise(DeviceEvent.Kind.ADDRESS_CHANGED);
        fabric.run(ofSeconds(1));

        assertThat(client.events().all(SessionEvent.Degraded.class)).isEmpty();
    }

    /** The extension checks that nothing leaked. */
    @ParameterizedTest
    @EnumSource
    void theCrashOfAnyActorEndsItsOperationsAndGrants(TestNode.Part part) {
        connect("session.lanes = 2");
        Buffer lent = lease(client, 1 << 20, 0);
        Grant grant = fabric.await(session.grant(lent.all(), GrantTerms.READ));
        server.freeze();
        var request = session.request(lent.all());
        fabric.run(ofMillis(1));
        lent.release();

        client.crashActors(part);

        assertThat(timed(() -> assertFails(request, Outcome.UNKNOWN, Cause.SESSION_CLOSED)))
                .isLessThan(ofMillis(5));
        fabric.await(grant.ended());
        fabric.await(session.whenClosed());
        assertThat(buffersOut(client)).isZero();
        assertThat(client.device().queuePairs()).isEmpty();
        server.resume();
        assertCloses(accepted, CloseReason.PEER_CLOSED);
        if (part == TestNode.Part.ENGINE) {
            fabric.await(client.engine().whenStopped());
        } else {
            fabric.run(ofSeconds(1));
            assertWorks(open(client));
        }
    }
}
