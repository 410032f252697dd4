package io.reverbs.testkit.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class SimulatorTest {
    private static JsonObject simulate(String seeds) {
        StringWriter out = new StringWriter();
        int status = Main.execute(new PrintWriter(out), "--seeds", seeds, "--json");
        assertThat(status).as(out.toString()).isZero();
        return JsonParser.parseString(out.toString().lines().toList().getLast()).getAsJsonObject();
    }

    @Test
    void aSliceOfSeedsKeepsEveryPromise() {
        JsonObject summary = simulate("1..24");

        assertThat(summary.keySet())
                .containsExactly("seeds", "operations", "rebuilds", "unknown_outcomes", "violations", "trace");
        assertThat(summary.get("seeds").getAsLong()).isEqualTo(24);
        assertThat(summary.get("operations").getAsLong()).isGreaterThan(24_000);
        assertThat(summary.get("rebuilds").getAsLong()).isGreaterThan(240);
        assertThat(summary.get("unknown_outcomes").getAsLong()).isPositive();
    }

    /** In this seed a lane's actor dies while its full send queue drains. Another workload needs another seed. */
    @Test
    void aDrainThatBeginsAgainDoesNotOverflowTheSendQueue() {
        assertThat(simulate("6406").get("violations").getAsLong()).isZero();
    }

    @Test
    void aSeedGivesTheSameTraceWhateverRanBeforeIt() {
        try (Player used = new Player();
                Player fresh = new Player()) {
            Tally other = used.play(1, null).tally();
            Tally tally = used.play(2, null).tally();

            assertThat(fresh.play(2, _ -> {}).tally()).isEqualTo(tally);
            assertThat(tally.trace()).isNotEqualTo(other.trace());
        }
    }
}
