package io.reverbs.verbs.contract;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static io.reverbs.verbs.VerbsException.EBUSY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Type-2 windows: b lends a page of a region that has no remote access of its own. */
abstract class WindowContract extends TwoEnds {
    private static final int PAGE = 4096;

    private final boolean checksBounds;
    private MemoryRegion pool;
    private MemoryWindow window;
    private int key;

    WindowContract(Supplier<Provider> providers, boolean checksBounds) {
        super(providers);
        this.checksBounds = checksBounds;
    }

    @BeforeEach
    void bindAWindow() {
        assumeTrue(b.device.capabilities().windows(), "the device has no type-2 windows");
        pool = b.register(3 * PAGE, Access.LOCAL_WRITE | Access.BIND_WINDOW);
        connect();
        window = b.own(b.domain.allocateWindow());
        key = window.initialKey() ^ 1;
        qb.post(bind(key, Access.REMOTE_WRITE));
        expect(b, 7);
    }

    @Test
    void aPeerWritesThroughIt() {
        byte[] data = a.fill(0, PAGE);
        expectWrite(key, 0, PAGE, Status.SUCCESS);
        assertThat(pool.memory().asSlice(PAGE, PAGE).toArray(JAVA_BYTE)).isEqualTo(data);
    }

    @Test
    void itEndsWhereItWasBoundOrAtLeastWithItsRegion() {
        expectWrite(key, checksBounds ? 1 : PAGE + 1, PAGE, Status.REMOTE_ACCESS);
    }

    @Test
    void itAllowsOnlyWhatWasBound() {
        qa.post(sends().read(1, pool.memory().address() + PAGE, key).local(a.region, 0, 8));
        expect(a, 1, Status.REMOTE_ACCESS);
    }

    @Test
    void anInvalidatedKeyOpensNothing() {
        invalidate();
        expectWrite(key, 0, 8, Status.REMOTE_ACCESS);
    }

    @Test
    void afterARebindOnlyTheNewKeyWorks() {
        invalidate();
        qb.post(bind(key ^ 2, Access.REMOTE_WRITE));
        expect(b, 7);
        expectWrite(key ^ 2, 0, 8, Status.SUCCESS);
        expectWrite(key, 0, 8, Status.REMOTE_ACCESS);
    }

    @Test
    void oneChainRebindsItTwice() {
        qb.post(sends().invalidate(1, key)
                .bind(2, window, key ^ 2, pool, PAGE, PAGE, Access.REMOTE_READ)
                .invalidate(3, key ^ 2)
                .bind(4, window, key ^ 4, pool, PAGE, PAGE, Access.REMOTE_WRITE)
                .flag(SIGNALLED));
        expect(b, 4);
        expectWrite(key ^ 4, 0, 8, Status.SUCCESS);
    }

    @Test
    void aBatchThatInvalidatedCanBeUsedAgainToBind() {
        SendBatch reused = sends().invalidate(8, key).flag(SIGNALLED);
        qb.post(reused);
        expect(b, 8);
        reused.clear();
        qb.post(reused.bind(7, window, key ^ 2, pool, PAGE, PAGE, Access.REMOTE_WRITE)
                .flag(SIGNALLED));
        expect(b, 7);
        expectWrite(key ^ 2, 0, 8, Status.SUCCESS);
    }

    @Test
    void itCannotBeBoundTwice() {
        qb.post(bind(key ^ 2, Access.REMOTE_READ));
        expectLocalFailure(b, 7, Status.WINDOW_BIND);
        expectState(qb, QueuePair.State.ERROR);
    }

    @Test
    void itNeedsARegionThatAllowsWindows() {
        invalidate();
        MemoryRegion plain = b.register(PAGE, Access.LOCAL_WRITE);
        qb.post(sends().bind(7, window, key ^ 2, plain, 0, PAGE, Access.REMOTE_READ));
        expectLocalFailure(b, 7, Status.WINDOW_BIND);
    }

    @Test
    void itDoesNotWorkThroughAnotherQueuePair() {
        connect();
        expectWrite(key, 0, 8, Status.REMOTE_ACCESS);
    }

    @Test
    void closingItRevokesIt() {
        window.close();
        expectWrite(key, 0, 8, Status.REMOTE_ACCESS);
    }

    @Test
    void itsQueuePairClosesAtTheLatestAfterIt() {
        VerbsException refusal = catchThrowableOfType(VerbsException.class, qb::close);
        assertThat(refusal == null || refusal.errno() == EBUSY)
                .as("refusal: %s", refusal)
                .isTrue();
        window.close();
        qb.close();
        pool.close();
        assertThatIllegalStateException().isThrownBy(pool::localKey);
    }

    @Test
    void itsRegionClosesOnlyOnceItIsUnbound() {
        assertThatThrownBy(pool::close).isInstanceOf(VerbsException.class);
        expectWrite(key, 0, 8, Status.SUCCESS);
        invalidate();
        pool.close();
        assertThatIllegalStateException().isThrownBy(pool::localKey);
    }

    @Test
    void aBindOfAWindowThatWasClosedMeanwhileIsRefused() {
        SendBatch bind = bind(key ^ 2, Access.REMOTE_READ);
        window.close();
        assertThatIllegalStateException().isThrownBy(() -> qb.post(bind));
    }

    private SendBatch bind(int newKey, int access) {
        return sends().bind(7, window, newKey, pool, PAGE, PAGE, access).flag(SIGNALLED);
    }

    private void invalidate() {
        qb.post(sends().invalidate(8, key).flag(SIGNALLED));
        expect(b, 8);
    }

    private void expectWrite(int presented, int offset, int length, Status status) {
        qa.post(sends().write(1, pool.memory().address() + PAGE + offset, presented)
                .local(a.region, 0, length)
                .flag(SIGNALLED));
        expect(a, 1, status);
    }
}
