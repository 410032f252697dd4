package io.reverbs.verbs.ibverbs;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.DeviceEvent.Kind;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.Providers;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.OnSoftRoce;
import io.reverbs.verbs.contract.TwoEnds;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

@OnSoftRoce
class IbverbsDeviceTest extends TwoEnds {
    IbverbsDeviceTest() {
        super(Guest::provider);
    }

    @Test
    void theSurveyShowsTheDeviceAndWhatWouldBeChosen() {
        Survey survey = Guest.provider().survey();
        assertThat(survey.problem()).isEmpty();
        assertThat(survey.devices()).extracting(DeviceInfo::name).contains("rxe0");
        PathChoice choice = survey.choice().orElseThrow();
        assertThat(choice.path()).isEqualTo(new Path(Gid.of(Guest.address().getAddress()), 0, 4096));
        assertThat(choice.reason()).contains("rxe0 port 1", "routable RoCE v2");
        assertThat(Survey.libraries())
                .hasSize(2)
                .allMatch(library -> library.problem().isEmpty());
        assertThat(a.device.capabilities()).matches(c -> c.atomics() && c.windows() && c.sharedReceiveQueues());
        assertThat(a.device.enforcesWindowBounds()).isFalse();
    }

    @Test
    void autoTakesIbverbs() {
        assertThat(Providers.choose(ReverbsSettings.defaults(), InetAddress.getLoopbackAddress()))
                .isInstanceOf(IbverbsProvider.class);
    }

    @Test
    void aGidThatReturnsLateInAnotherSlotIsFoundByTheNextRebuild() throws InterruptedException {
        try (var _ = Guest.ExtraDevice.add("flap0", "rxe", "203.0.113.1");
                End end = new End(Guest.provider("flap0"))) {
            QueuePair pair = end.newQueuePair();
            int slot = slotOfChoice("flap0");
            Guest.run("ip link set flap0 down");
            awaitEvent(end, Kind.PORT_DOWN);
            assertThat(stepThatFails(pair)).isEqualTo(Step.PORT);

            Guest.run("ip address flush dev flap0");
            Guest.run("ip link set flap0 up");
            awaitEvent(end, Kind.PORT_ACTIVE);
            until("the old GID to go", () -> stepThatFails(pair) == Step.GID);

            Guest.run("ip address add 2001:db8::1/64 nodad dev flap0");
            Guest.run("ip address add 203.0.113.1/24 dev flap0");
            until("both GIDs", () -> slotOfChoice("flap0") > slot && isIpv4("flap0"));
            pair.toReadyToReceive(pair.toInit(1));
            pair.toReadyToSend();
            pair.post(sends().write(1, 0, 0).flag(SIGNALLED));
            CompletionBatch batch = new CompletionBatch(1);
            until("a completion", () -> end.queue.poll(batch) == 1);
            assertThat(batch.status(0)).isEqualTo(Status.SUCCESS);
        }
    }

    private static int slotOfChoice(String device) {
        return Guest.provider(device)
                .survey()
                .choice()
                .map(choice -> choice.address().index())
                .orElse(-1);
    }

    private static boolean isIpv4(String device) {
        return Guest.provider(device).survey().choice().orElseThrow().reason().contains("203.0.113.1");
    }

    private static Step stepThatFails(QueuePair pair) {
        UnavailableException failure = catchThrowableOfType(UnavailableException.class, () -> pair.toInit(1));
        pair.toReset();
        return failure == null ? null : failure.step();
    }

    private static void awaitEvent(End end, Kind kind) throws InterruptedException {
        while (end.events.take().kind() != kind) {
            // Changes of the GID table come in between.
        }
    }

    @Test
    void anOverrunCompletionQueueIsReported() throws InterruptedException {
        qa = a.own(
                a.domain.createQueuePair(new QueuePairSpec(a.own(a.channel.createQueue(1)), null, 16, 1, End.PATIENT)));
        qa.toInit(1);
        ReceiveBatch batch = receives();
        LongStream.range(0, 16).forEach(batch::receive);
        qa.post(batch);
        qa.toError();
        assertThat(a.events.take().kind()).isEqualTo(Kind.QUEUE_FATAL);
    }

    @Test
    void closingLeavesNoThreadAndNoDescriptor() throws IOException {
        long descriptors = openDescriptors();
        long threads = eventThreads();
        for (int round = 0; round < 5; round++) {
            try (End end = new End(Guest.provider())) {
                end.newQueuePair().toInit(1);
                assertThat(eventThreads()).isGreaterThan(1);
            }
        }
        assertThat(openDescriptors()).isEqualTo(descriptors);
        until("the event threads to end", () -> eventThreads() <= threads);
    }

    private static long eventThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("reverbs-events"))
                .count();
    }

    private static long openDescriptors() throws IOException {
        try (var descriptors = Files.list(java.nio.file.Path.of("/proc/self/fd"))) {
            return descriptors.count();
        }
    }
}
