package io.reverbs.engine.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.reverbs.engine.Buffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LeaseTest {
    private final TestPool it = new TestPool("leak-detection = all");
    private final Lease lease = it.take(100);

    private void assertEveryUseThrows(String why) {
        List<ThrowingCallable> uses = List.of(
                lease::segment,
                lease::retain,
                () -> lease.getLong(0),
                () -> lease.putLong(0, 1),
                () -> lease.get(0, new byte[1], 0, 1),
                () -> lease.put(0, new byte[1], 0, 1),
                () -> lease.all().copyTo(0, new byte[1], 0, 1),
                () -> Lease.allocationOf(lease, it.pool));
        uses.forEach(use -> assertThatIllegalStateException().isThrownBy(use).withMessageContaining(why));
    }

    private Lease watched() {
        return it.take(1).takenAt(it.pool.leaks().origin());
    }

    @Test
    void afterItsReleaseEveryUseThrowsThoughTheMemoryHasANewHolder() {
        MemorySegment segment = lease.segment();
        ByteBuffer view = segment.asByteBuffer();
        lease.release();
        Lease next = it.take(100);
        assertThat(next.segment().address()).isEqualTo(segment.address());

        assertEveryUseThrows("released");
        assertThatIllegalStateException().isThrownBy(() -> segment.asSlice(1).get(JAVA_BYTE, 0));
        assertThatIllegalStateException().isThrownBy(view::get);
        lease.release();
        assertThat(it.pool.usage().leases()).isOne();
    }

    @Test
    void itEndsAtItsSizeAndNotAtItsPadding() {
        assertThatIndexOutOfBoundsException().isThrownBy(() -> lease.putLong(93, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> lease.segment().get(JAVA_BYTE, 100));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> lease.slice(1, Long.MAX_VALUE));
    }

    @Test
    void theMemoryReturnsWithItsLastHolder() {
        Allocation postedRequest = lease.allocation();
        postedRequest.pin();
        Buffer second = lease.retain();
        CompletableFuture<Void> reclaimed = lease.reclaimed().toCompletableFuture();
        lease.putLong(0, 7);
        it.release(lease);
        assertThat(second.getLong(0)).isEqualTo(7);
        second.release();
        it.loop.settle();
        assertThat(reclaimed).isNotDone();

        postedRequest.unpin();
        it.loop.settle();
        assertThat(reclaimed).isCompleted();
        assertThat(it.pool.usage().leasedBytes()).isZero();
    }

    @Test
    void itIsBarredWhileAFailedOperationCanStillReachIt() {
        Allocation allocation = lease.allocation();
        allocation.abandon();
        assertEveryUseThrows("has failed");
        allocation.recover();
        assertThat(lease.getLong(0)).isZero();
    }

    @Test
    void anotherEngineRefusesIt() {
        assertThatIllegalArgumentException().isThrownBy(() -> Lease.allocationOf(lease, new TestPool("").pool));
    }

    @Test
    @Timeout(60)
    void oneThatIsDroppedIsReportedWithWhereItWasTaken() {
        watched();
        while (it.warnings.isEmpty()) {
            System.gc();
            watched().release();
        }
        assertThat(it.warnings).containsExactly("A buffer was never released");
        assertThat(it.origins.getFirst().getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("oneThatIsDroppedIsReportedWithWhereItWasTaken"));
    }

    @Test
    void thoseThatOutliveThePoolAreReportedAndReleasedOnesAreNot() {
        watched().release();
        Lease kept = watched();
        it.pool.close();
        assertThat(it.warnings.getFirst()).startsWith("2 buffers were still leased");
        assertThat(it.origins).hasSize(1);
        kept.release();
    }

    @Test
    @Timeout(60)
    void aCopyThatIsUnderWayAtTheReleaseNeverReachesTheNextHolder() throws InterruptedException {
        int size = 16 << 20;
        TestPool large = new TestPool("max-size = " + size);
        byte[] stale = new byte[size];
        Arrays.fill(stale, (byte) 1);
        for (int round = 0; round < 10; round++) {
            Lease first = large.take(size);
            CountDownLatch copying = new CountDownLatch(1);
            Thread writer = Thread.ofPlatform().start(() -> {
                try {
                    while (true) {
                        first.put(0, stale, 0, size);
                        copying.countDown();
                    }
                } catch (IllegalStateException released) {
                    // Its only way out.
                }
            });
            copying.await();
            first.release();
            Lease next;
            while ((next = large.pool.tryLease(size)) == null) {
                Thread.onSpinWait();
            }
            next.putLong(size - 8, 0);
            writer.join();
            assertThat(next.getLong(size - 8)).isZero();
            next.release();
        }
    }
}
