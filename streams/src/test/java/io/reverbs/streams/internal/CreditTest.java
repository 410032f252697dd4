package io.reverbs.streams.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CreditTest {
    private final Credit credit = new Credit(100);

    @Test
    void aGiverThatHasRoomIsNeverWoken() {
        for (int i = 0; i < 10; i++) {
            credit.give(90);
            assertThat(credit.hasRoom()).isTrue();
            assertThat(credit.take(90)).isFalse();
        }
    }

    @Test
    void aGiverThatFoundNoRoomIsWokenOnceWhenAQuarterIsFree() {
        credit.give(130);
        assertThat(credit.hasRoom()).isFalse();
        assertThat(credit.take(54)).isFalse();
        assertThat(credit.take(1)).isTrue();
        assertThat(credit.take(1)).isFalse();
        assertThat(credit.hasRoom()).isTrue();
    }
}
