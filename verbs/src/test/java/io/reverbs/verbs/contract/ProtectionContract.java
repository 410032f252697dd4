package io.reverbs.verbs.contract;

import static io.reverbs.verbs.VerbsException.EINVAL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair.State;
import io.reverbs.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keys, bounds and access rights. */
abstract class ProtectionContract extends TwoEnds {
    ProtectionContract(Supplier<Provider> providers) {
        super(providers);
    }

    @BeforeEach
    void connectEnds() {
        connect();
        a.fill(0, 8192);
    }

    @Test
    void aWrongKeyFailsBothEndsAndWhatFollowsIsNotExecuted() {
        qb.post(receives().receive(9));
        qa.post(sends().write(1, b.address(0), b.key() ^ 1)
                .local(a.region, 0, 8)
                .write(2, b.address(8), b.key())
                .local(a.region, 0, 8));
        expectRejected();
        expect(a, 2, Status.FLUSHED);
        expect(b, 9, Status.FLUSHED);
        assertThat(b.bytes(0, 16)).containsOnly(0);
    }

    @Test
    void aWritePastTheEndIsRejectedWhole() {
        int offset = End.REGION_BYTES - 8191;
        qa.post(sends().write(1, b.address(offset), b.key()).local(a.region, 0, 8192));
        expectRejected();
        assertThat(b.bytes(offset, 8191)).containsOnly(0);
    }

    @Test
    void aReadBeforeTheStartIsRejected() {
        qa.post(sends().read(1, b.address(-1), b.key()).local(a.region, 0, 8));
        expectRejected();
    }

    @Test
    void aWriteNeedsRemoteWrite() {
        MemoryRegion target = regionWithout(Access.REMOTE_WRITE);
        qa.post(sends().write(1, target.memory().address(), target.remoteKey()).local(a.region, 0, 8));
        expectRejected();
        assertThat(target.memory().get(JAVA_LONG, 0)).isZero();
    }

    @Test
    void aReadNeedsRemoteRead() {
        MemoryRegion source = regionWithout(Access.REMOTE_READ);
        qa.post(sends().read(1, source.memory().address(), source.remoteKey()).local(a.region, 0, 8));
        expectRejected();
    }

    @Test
    void anAtomicNeedsRemoteAtomic() {
        assumeTrue(a.device.capabilities().atomics(), "the device has no atomics");
        MemoryRegion target = regionWithout(Access.REMOTE_ATOMIC);
        qa.post(sends().fetchAndAdd(1, target.memory().address(), target.remoteKey(), 1)
                .local(a.region, 0, 8));
        expectRejected();
        assertThat(target.memory().get(JAVA_LONG, 0)).isZero();
    }

    @Test
    void theKeyOfAClosedRegionOpensNothing() {
        long address = b.address(0);
        int key = b.key();
        b.region.close();
        qa.post(sends().write(1, address, key).local(a.region, 0, 8));
        expectRejected();
    }

    @Test
    void aRemoteKeyOfAnotherDomainOpensNothing() {
        MemoryRegion foreign = inAnotherDomain(b);
        qa.post(sends().write(1, b.address(0), foreign.remoteKey()).local(a.region, 0, 8));
        expectRejected();
    }

    @Test
    void aLocalKeyOfAnotherDomainFailsTheSender() {
        qa.post(sends().write(1, b.address(0), b.key()).local(inAnotherDomain(a), 0, 8));
        expectLocalFailure(a, 1, Status.LOCAL_PROTECTION);
        expectState(qa, State.ERROR);
        assertThat(b.bytes(0, 8)).containsOnly(0);
    }

    @Test
    void aReadNeedsLocalWrite() {
        b.fill(0, 8);
        MemoryRegion target = a.register(4096, 0);
        qa.post(sends().read(1, b.address(0), b.key()).local(target, 0, 8));
        expect(a, 1, Status.LOCAL_PROTECTION);
        assertThat(target.memory().get(JAVA_LONG, 0)).isZero();
    }

    @Test
    void remoteWriteCannotBeRegisteredWithoutLocalWrite() {
        expectErrno(EINVAL, () -> a.register(4096, Access.REMOTE_WRITE));
    }

    @Test
    void heapMemoryCannotBeRegistered() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> a.domain.register(MemorySegment.ofArray(new byte[64]), Access.LOCAL_WRITE));
    }

    private MemoryRegion regionWithout(int access) {
        return b.register(4096, End.ALL_ACCESS & ~access);
    }

    private static MemoryRegion inAnotherDomain(End end) {
        return end.own(end.own(end.device.allocateDomain()).register(end.region.memory(), End.ALL_ACCESS));
    }

    private void expectRejected() {
        expect(a, 1, Status.REMOTE_ACCESS);
        expectState(qa, State.ERROR);
        expectState(qb, State.ERROR);
    }
}
