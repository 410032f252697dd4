package io.reverbs.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.engine.RegionAllocator.Checkpoint;
import io.reverbs.engine.RegionAllocator.Range;
import io.reverbs.engine.RegionAllocator.Scope;
import java.math.BigInteger;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class RegionAllocatorTest {
    private final RegionAllocator region = new RegionAllocator(10, 1000);

    @Example
    void rangesFollowOneAnotherFromTheStartEachAligned() {
        assertThat(region.allocate(3, 1)).isEqualTo(new Range(10, 3));
        assertThat(region.allocate(3)).isEqualTo(new Range(16, 3));
        assertThat(region.allocate(936, 64)).isEqualTo(new Range(64, 936));
        assertThat(region.remaining()).isZero();
    }

    @Example
    void theReservedRangeIsSteppedOverAndMayBeTouched() {
        region.reserve(100, 50);
        assertThat(region.remaining()).isEqualTo(940);
        try (var _ = region.scope()) {
            assertThat(region.allocate(90, 1)).isEqualTo(new Range(10, 90));
            assertThat(region.remaining()).isEqualTo(850);
            assertThat(region.allocate(1, 1)).isEqualTo(new Range(150, 1));
        }
        assertThat(region.allocate(91, 1)).isEqualTo(new Range(150, 91));
        assertThat(region.remaining()).isEqualTo(759);
    }

    @Example
    void aRangeThatDoesNotFitChangesNothing() {
        region.reserve(500, 1);
        assertThatThrownBy(() -> region.allocate(600)).hasMessageContainingAll("OUT_OF_BOUNDS", "600 bytes");
        assertThat(region.position()).isEqualTo(10);
    }

    @Example
    void aCheckpointServesAgainUntilAnEarlierOneIsRestored() {
        Checkpoint early = region.checkpoint();
        region.allocate(4);
        Checkpoint late = region.checkpoint();
        for (int i = 0; i < 2; i++) {
            assertThat(region.allocate(8).offset()).isEqualTo(24);
            region.restore(late);
        }
        region.restore(early);
        region.checkpoint();
        assertThatIllegalArgumentException().isThrownBy(() -> region.restore(late));
        assertThatIllegalArgumentException().isThrownBy(() -> region.restore(new RegionAllocator(0, 9).checkpoint()));
        assertThat(region.position()).isEqualTo(10);
    }

    @Example
    void aScopeThatIsClosedLateOrTwiceTakesNothingFromWhatCameAfter() {
        Scope outer = region.scope();
        region.allocate(100);
        Scope inner = region.scope();
        outer.close();
        Range kept = region.allocate(500);
        inner.close();
        outer.close();
        assertThat(region.position()).isEqualTo(kept.end());
    }

    @Example
    void aRangeBecomesAnAddressOnlyInAGrantThatHoldsAllOfIt() {
        RemoteAddress grant = new RemoteAddress(1, 2, 100, 20);
        Range range = RegionAllocator.over(grant).allocate(68, 32);
        assertThat(range.in(grant)).isEqualTo(new RemoteAddress(1, 2, 100, 32));
        assertThatThrownBy(() -> range.in(new RemoteAddress(1, 2, 99, 0))).hasMessageContaining("OUT_OF_BOUNDS");
    }

    @Example
    void nonsenseIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> new RegionAllocator(-1, 5));
        assertThatIllegalArgumentException().isThrownBy(() -> new RegionAllocator(6, 5));
        assertThatIllegalArgumentException().isThrownBy(() -> region.allocate(0));
        assertThatIllegalArgumentException().isThrownBy(() -> region.allocate(1, 24));
        assertThatIllegalArgumentException().isThrownBy(() -> region.allocate(1, Long.MIN_VALUE));
        assertThatIllegalArgumentException().isThrownBy(() -> region.reserve(9, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> region.reserve(20, Long.MAX_VALUE));
        assertThatIllegalStateException().isThrownBy(() -> region.reserve(20, 1).reserve(30, 1));
    }

    @Property(seed = "1")
    void itAgreesWithArithmeticThatCannotOverflow(
            @ForAll @LongRange(min = 0) long start,
            @ForAll @LongRange(min = 1) long length,
            @ForAll @IntRange(min = 0, max = 62) int bits) {
        RegionAllocator huge = new RegionAllocator(start, Long.MAX_VALUE);
        BigInteger offset =
                BigInteger.valueOf(-start).shiftRight(bits).shiftLeft(bits).negate();
        if (offset.add(BigInteger.valueOf(length)).bitLength() < Long.SIZE) {
            assertThat(huge.allocate(length, 1L << bits)).isEqualTo(new Range(offset.longValueExact(), length));
        } else {
            assertThatThrownBy(() -> huge.allocate(length, 1L << bits)).isInstanceOf(OperationException.class);
        }
    }
}
