package io.reverbs.engine.internal.memory;

import static io.reverbs.engine.internal.memory.TestPool.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.Access;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
    private TestPool it = new TestPool("");

    private static void assertNoRoom(CompletableFuture<Lease> lease, String limit) {
        assertThat(lease.exceptionNow())
                .hasMessageContaining(limit)
                .isInstanceOfSatisfying(
                        OperationException.class, e -> assertThat(e.cause()).isEqualTo(Cause.LIMIT_REACHED));
    }

    @Test
    void itStartsEmptyAndGrowsByASlabOrByAsMuchAsALeaseNeeds() {
        assertThat(it.pool.tryLease(1)).isNull();
        it.take(1);
        it.take(1000);
        assertThat(it.pool.usage()).isEqualTo(new MemoryPool.Usage(64 * KIB, 64 + 1024, 2, 0));
        it.take(100 * KIB - 1);
        assertThat(it.domain.locked()).isEqualTo(164 * KIB);
        assertThat(it.warnings).isEmpty();
    }

    @Test
    void aSlabCarriesNoRemoteAccess() {
        it.take(1);
        assertThat(it.domain.regions.getFirst().access()).isEqualTo(Access.LOCAL_WRITE | Access.BIND_WINDOW);
    }

    @Test
    void unusedSlabsMakeWayForALargerOne() {
        List.of(it.take(64 * KIB), it.take(64 * KIB), it.take(64 * KIB)).forEach(it::release);
        it.take(256 * KIB);
        assertThat(it.domain.regions).hasSize(1);
    }

    @Test
    void aSizeThatCouldNeverFitIsRefusedAtOnce() {
        for (long size : new long[] {0, -1, 256 * KIB + 1, Long.MAX_VALUE}) {
            assertThatThrownBy(() -> it.ask(size)).hasMessageContainingAll("TOO_LARGE", "reverbs.memory.max-size");
        }
    }

    @Test
    void atItsLimitLeasesWaitInTurnAndItSaysOnceWhatToRaise() {
        Lease all = it.take(256 * KIB);
        CompletableFuture<Lease> first = it.ask(200 * KIB);
        CompletableFuture<Lease> second = it.ask(200 * KIB);
        assertThat(it.pool.usage().waiting()).isEqualTo(2);

        it.release(all);
        assertThat(second).isNotDone();
        it.release(first.resultNow());

        assertThat(second).isCompleted();
        assertThat(it.warnings).singleElement().asString().contains("raise reverbs.memory.max-size");
    }

    @Test
    void theLockedMemoryLimitIsBackPressureTooAndARaiseIsNoticed() {
        it.domain.lockLimit = 80 * KIB;
        it.take(64 * KIB);
        it.take(8 * KIB);
        CompletableFuture<Lease> waiting = it.ask(64 * KIB);
        it.loop.pass(Duration.ofSeconds(6));
        assertThat(waiting).isNotDone();
        assertThat(it.warnings).singleElement().asString().contains("locked-memory limit", "ulimit -l");

        it.domain.lockLimit = Long.MAX_VALUE;
        it.loop.pass(Duration.ofSeconds(6));
        assertThat(waiting).isCompleted();
    }

    @Test
    void aLeaseLargerThanAllThatMayBeLockedDoesNotWait() {
        it.domain.lockLimit = 80 * KIB;
        assertNoRoom(it.ask(100 * KIB), "locked-memory limit");
    }

    @Test
    void unusedSlabsMakeWayForAnotherRegistrationButLeasedOnesDoNot() {
        it.domain.lockLimit = 128 * KIB;
        it.take(64 * KIB);
        it.release(it.take(64 * KIB));
        MemorySegment own = Arena.ofAuto().allocate(64 * KIB);

        it.pool.register(own);

        assertThat(it.pool.usage().registeredBytes()).isEqualTo(64 * KIB);
        assertThatThrownBy(() -> it.pool.register(own)).hasMessageContainingAll("LIMIT_REACHED", "ulimit -l");
    }

    @Test
    void aWaitEndsAtTheLeaseTimeout() {
        it.take(256 * KIB);
        CompletableFuture<Lease> waiting = it.ask(1);
        it.loop.pass(Duration.ofSeconds(29));
        assertThat(waiting).isNotDone();
        it.loop.pass(Duration.ofSeconds(1));
        assertNoRoom(waiting, "reverbs.memory.max-size");
        assertThat(it.pool.usage().waiting()).isZero();
    }

    @Test
    void anImpatientLeaseFailsRatherThanWaitForARelease() {
        it.take(256 * KIB);
        CompletableFuture<Lease> impatient = it.pool.lease(1, false);
        it.loop.settle();
        assertNoRoom(impatient, "reverbs.memory.max-size");
    }

    @Test
    void theQueueIsBoundedAndACancelledLeaseLeavesItAtOnce() {
        it = new TestPool("max-waiting-leases = 100");
        Lease all = it.take(256 * KIB);
        List<CompletableFuture<Lease>> queue = new ArrayList<>();
        while (queue.size() < 100) {
            queue.add(it.ask(1));
        }
        assertThatThrownBy(() -> it.ask(1)).hasMessageContaining("reverbs.memory.max-waiting-leases");

        queue.getLast().cancel(false);
        it.loop.settle();
        assertThat(it.pool.usage().waiting()).isEqualTo(99);

        it.release(all);
        assertThat(it.pool.usage()).isEqualTo(new MemoryPool.Usage(256 * KIB, 99 * 64, 99, 0));
    }

    @Test
    void leasesKeepTheirBytesWhileTheDeviceIsReopened() {
        Lease lease = it.take(8);
        lease.putLong(0, 42);
        it.pool.detach();
        assertThat(it.domain.regions).isEmpty();
        assertThatThrownBy(lease.allocation()::region).hasMessageContaining("DEVICE_FAILED");

        FakeDomain reopened = new FakeDomain();
        it.pool.attach(reopened, false);
        assertThat(reopened.regions).singleElement().isSameAs(lease.allocation().region());
        assertThat(lease.getLong(0)).isEqualTo(42);
    }

    @Test
    void closingFailsThoseThatWaitAndFreesEachSlabWithItsLastLease() {
        Lease held = it.take(256 * KIB);
        MemorySegment memory = held.allocation().memory();
        CompletableFuture<Lease> waiting = it.ask(1);
        it.pool.detach();
        it.pool.close();
        it.loop.settle();
        assertThat(waiting.exceptionNow()).hasMessageContaining("ENGINE_STOPPED");
        assertThat(memory.scope().isAlive()).isTrue();

        held.release();
        assertThat(memory.scope().isAlive()).isFalse();
    }

    @Test
    void slabsForHugePagesAreAlignedToThemAndAdvised() throws IOException {
        assumeTrue(Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage")), "needs a kernel with huge pages");
        it = new TestPool("huge-pages = on, max-size = 8MiB");
        long address = it.take(1).segment().address();

        assertThat(address % (2048 * KIB)).isZero();
        assertThat(it.domain.locked()).isEqualTo(2048 * KIB);
        assertThat(Files.readAllLines(Path.of("/proc/self/smaps")).stream()
                        .dropWhile(line -> !line.matches("0*" + Long.toHexString(address) + "-.*"))
                        .filter(line -> line.startsWith("VmFlags"))
                        .findFirst()
                        .orElseThrow())
                .contains(" hg");
    }
}
