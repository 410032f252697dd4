package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EBUSY;
import static io.reverbs.verbs.VerbsException.EFAULT;
import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.EIO;
import static io.reverbs.verbs.VerbsException.ENETDOWN;
import static io.reverbs.verbs.VerbsException.ENODEV;
import static io.reverbs.verbs.VerbsException.ENOMEM;
import static io.reverbs.verbs.VerbsException.EOPNOTSUPP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpAttr;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpInitAttr;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The provider against a fake library, for faults that no device shows on demand. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "uses Linux's C library")
@Timeout(60)
class BindingsTest {
    private static final int MISLEADING = 3;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final FakeLibrary library = new FakeLibrary();
    private final IbverbsProvider provider = new IbverbsProvider(PathChooserTest.settings(""), library);

    @AfterEach
    void noCallGotANullOrFreedHandle() {
        assertThat(library.misuses).isEmpty();
    }

    @Test
    void loadingSaysWhichStepFailed() {
        library.behaviour.put("ibv_open_device", FakeLibrary.failing(0, Abi.EACCES));
        expectStep(Step.PERMISSION, "fake0", "/dev/infiniband");
        library.missing.add("_ibv_query_gid_table");
        expectStep(Step.SYMBOL, "_ibv_query_gid_table", "rdma-core");
        library.unplug();
        expectStep(Step.DEVICE, "ibverbs-providers");
        library.behaviour.put("ibv_get_device_list", FakeLibrary.failing(0, Abi.ENOSYS));
        expectStep(Step.KERNEL_SUPPORT, "ib_uverbs");
        assertThat(library.live).isEmpty();
    }

    private void expectStep(Step step, String... words) {
        UnavailableException failure = catchThrowableOfType(UnavailableException.class, () -> provider.open(_ -> {}));
        assertThat(failure).hasMessageContainingAll(words);
        assertThat(failure.step()).isEqualTo(step);
        assertThat(provider.survey().problem().map(UnavailableException::step)).contains(step);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ibv_alloc_pd",
                "ibv_create_comp_channel",
                "ibv_create_cq",
                "ibv_reg_mr",
                "ibv_create_srq",
                "ibv_alloc_mw",
                "ibv_create_qp",
                "nothing"
            })
    void setUpThatFailsAtAnyStageClosesTwiceAndLeavesNothing(String failing) throws Exception {
        library.behaviour.put(failing, FakeLibrary.failing(0, EOPNOTSUPP));
        List<AutoCloseable> made = new ArrayList<>();
        VerbsException failure = catchThrowableOfType(VerbsException.class, () -> {
            Device device = add(made, provider.open(_ -> {}));
            ProtectionDomain domain = add(made, device.allocateDomain());
            CompletionQueue queue = add(made, add(made, device.createChannel()).createQueue(4));
            add(made, domain.register(Arena.ofAuto().allocate(8), 0));
            SharedReceiveQueue shared = add(made, domain.createSharedReceiveQueue(4, 1));
            add(made, domain.allocateWindow());
            add(made, domain.createQueuePair(new QueuePairSpec(queue, shared, 0, 1, End.PATIENT)));
        });
        if (!failing.equals("nothing")) {
            assertThat(failure).hasMessageContainingAll(failing, "errno " + EOPNOTSUPP);
        }
        for (AutoCloseable resource : made.reversed()) {
            resource.close();
            resource.close();
        }
        assertThat(library.live).isEmpty();
    }

    private static <T extends AutoCloseable> T add(List<AutoCloseable> made, T resource) {
        made.add(resource);
        return resource;
    }

    @Test
    void eachCallReportsItsOwnCodeWhateverErrnoHolds() {
        try (End end = new End(provider)) {
            QueuePair pair = connected(end);
            library.behaviour.put("ibv_modify_qp", FakeLibrary.failing(ENETDOWN, MISLEADING));
            library.behaviour.put("ibv_req_notify_cq", FakeLibrary.failing(EINVAL, MISLEADING));
            library.behaviour.put("ibv_query_qp", FakeLibrary.failing(-1, ENODEV));
            library.behaviour.put("_ibv_query_gid_table", FakeLibrary.failing(-EOPNOTSUPP, MISLEADING));
            library.behaviour.put("ibv_post_send", arguments -> {
                RawMemory.putLong(arguments[2], RawMemory.getLong(arguments[1] + Long.BYTES));
                return FakeLibrary.failing(-ENOMEM, MISLEADING).applyAsLong(arguments);
            });
            assertThat(errnoOf(pair::toError)).isEqualTo(ENETDOWN);
            assertThat(errnoOf(end.queue::arm)).isEqualTo(EINVAL);
            assertThat(errnoOf(pair::query)).isEqualTo(ENODEV);
            assertThat(errnoOf(end.device::path)).isEqualTo(EOPNOTSUPP);
            assertThat(errnoOf(() -> end.queue.poll(new CompletionBatch(1)))).isEqualTo(EIO);
            assertThat(catchThrowableOfType(
                            PostException.class,
                            () -> pair.post(new SendBatch(2, 1).send(1).send(2))))
                    .extracting(PostException::errno, PostException::accepted)
                    .containsExactly(ENOMEM, 1);
        }
    }

    private static int errnoOf(ThrowingCallable call) {
        return catchThrowableOfType(VerbsException.class, call).errno();
    }

    @Test
    void eachEventIsAcknowledgedOnTheQueueThatItNames() {
        try (End end = new End(provider)) {
            long first = library.lastCreated.get("ibv_create_cq");
            end.own(end.channel.createQueue(4));
            long second = library.lastCreated.get("ibv_create_cq");
            LongStream.of(first, second, second, first, second).forEach(library::signal);
            for (int wait = 0; wait < 8; wait++) {
                end.channel.await(0);
            }
            assertThat(library.acknowledged).isEqualTo(Map.of(first, 2L, second, 3L));
        }
    }

    @Test
    void aCloseWaitsForAPostInAnotherThread() {
        try (End end = new End(provider)) {
            QueuePair pair = connected(end);
            Thread closer = Thread.ofPlatform().unstarted(pair::close);
            AtomicBoolean survived = new AtomicBoolean();
            library.behaviour.put("ibv_post_send", arguments -> {
                closer.start();
                while (closer.isAlive() && closer.getState() != Thread.State.TIMED_WAITING) {
                    Thread.onSpinWait();
                }
                survived.set(library.live.contains(arguments[0]));
                return 0;
            });
            pair.post(new SendBatch(1, 1).send(1));
            assertThat(survived).isTrue();
        }
        assertThat(library.live).isEmpty();
    }

    @Test
    void closingAChannelEndsAWaitInAnotherThread() {
        try (End end = new End(provider)) {
            CompletionChannel channel = end.device.createChannel();
            CompletableFuture<Void> waiting = CompletableFuture.runAsync(() -> {
                while (true) {
                    channel.await(Long.MAX_VALUE);
                }
            });
            channel.close();
            assertThat(waiting)
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withCauseInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aRemovedDeviceIsReportedAndEverythingStillCloses() throws InterruptedException {
        try (End end = new End(provider)) {
            end.newQueuePair();
            end.own(end.domain.allocateWindow());
            Stream.of("destroy_qp", "dealloc_mw", "dereg_mr", "destroy_cq", "dealloc_pd")
                    .forEach(call -> library.behaviour.put("ibv_" + call, _ -> EIO));
            library.behaviour.put("ibv_destroy_comp_channel", _ -> EBUSY);
            library.behaviour.put("ibv_get_async_event", FakeLibrary.failing(-1, EIO));
            library.signalAsyncEvent();
            assertThat(end.events.take()).isEqualTo(new DeviceEvent(DeviceEvent.Kind.DEVICE_FATAL, 0));
        }
        assertThat(library.live).doesNotContain(library.lastCreated.get("ibv_open_device"));
    }

    @Test
    void aDeviceWithLittleInlineRoomGetsWhatItAllows() {
        try (End end = new End(provider)) {
            long pair = Struct.allocate(Arena.global(), 256).address();
            library.live.add(pair);
            library.behaviour.put(
                    "ibv_create_qp",
                    arguments -> new Struct(arguments[1]).i32(IbvQpInitAttr.CAP__MAX_INLINE_DATA) <= 48
                            ? pair
                            : FakeLibrary.failing(0, EINVAL).applyAsLong(arguments));
            assertThat(end.newQueuePair().maxInlineBytes()).isEqualTo(32);
        }
    }

    @Test
    void aRegionsLengthKeepsAllItsBits() {
        long bytes = (5L << 30) + 1;
        AtomicLong asked = new AtomicLong();
        try (End end = new End(provider)) {
            library.behaviour.put("ibv_reg_mr", arguments -> {
                asked.set(arguments[2]);
                return FakeLibrary.failing(0, EFAULT).applyAsLong(arguments);
            });
            assertThatThrownBy(() -> end.domain.register(RawMemory.ALL.asSlice(4096, bytes), 0))
                    .hasMessageContaining("not mapped");
        }
        assertThat(asked).hasValue(bytes);
    }

    @Test
    void theRouteCarriesTheSettings() {
        Struct route = routeWith("hop-limit = 9, traffic-class = 106, flow-label = 70000, service-level = 5");
        assertThat(route.u8(IbvQpAttr.AH_ATTR__IS_GLOBAL)).isEqualTo(1);
        assertThat(route.u8(IbvQpAttr.AH_ATTR__GRH__SGID_INDEX)).isEqualTo(3);
        assertThat(route.u8(IbvQpAttr.AH_ATTR__GRH__HOP_LIMIT)).isEqualTo(9);
        assertThat(route.u8(IbvQpAttr.AH_ATTR__GRH__TRAFFIC_CLASS)).isEqualTo(106);
        assertThat(route.i32(IbvQpAttr.AH_ATTR__GRH__FLOW_LABEL)).isEqualTo(70_000);
        assertThat(route.u8(IbvQpAttr.AH_ATTR__SL)).isEqualTo(5);
    }

    @Test
    void infinibandIsAddressedByLid() {
        library.transport = DeviceInfo.Transport.INFINIBAND;
        Struct route = routeWith("");
        assertThat(route.u8(IbvQpAttr.AH_ATTR__IS_GLOBAL)).isZero();
        assertThat(route.u16(IbvQpAttr.AH_ATTR__DLID)).isEqualTo(40_000);
    }

    private Struct routeWith(String settings) {
        Struct route = Struct.allocate(Arena.global(), IbvQpAttr.BYTES);
        library.behaviour.put("ibv_modify_qp", arguments -> {
            if ((arguments[2] & Abi.IBV_QP_AV) != 0) {
                route.bytes(0, new Struct(arguments[1]).bytes(0, IbvQpAttr.BYTES));
            }
            return 0;
        });
        try (End end = new End(new IbverbsProvider(PathChooserTest.settings(settings), library))) {
            connected(end);
        }
        return route;
    }

    private static QueuePair connected(End end) {
        QueuePair pair = end.newQueuePair();
        pair.toReadyToReceive(pair.toInit(1));
        pair.toReadyToSend();
        return pair;
    }
}
