package io.reverbs.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.reverbs.benchmarks.harness.Trial;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class SelectionTest {
    private static List<Trial> trials(String... arguments) {
        return CommandLine.populateCommand(new Selection(), arguments).trials();
    }

    @Test
    void listsOfSizesAndSessionsMakeASweepThatFitsInMemory() {
        assertThat(trials("--subject=reverbs-tcp", "--workload=bulk", "--size=1,1048576", "--sessions=1,100"))
                .extracting(Trial::size, Trial::sessions, Trial::depth)
                .containsExactly(tuple(1, 1, 16), tuple(1 << 20, 1, 16), tuple(1, 100, 16), tuple(1 << 20, 100, 2));
    }

    @Test
    void theWholeTableHasRowsForAHundredAndAThousandSessions() {
        assertThat(trials())
                .filteredOn(trial -> trial.subject().equals("reverbs-tcp")
                        && trial.workload().name().equals("scale"))
                .extracting(Trial::sessions)
                .containsExactly(100, 1000);
    }
}
