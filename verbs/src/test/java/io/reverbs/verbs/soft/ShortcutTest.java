package io.reverbs.verbs.soft;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.TwoEnds;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Shared memory needs Linux")
class ShortcutTest extends TwoEnds {
    ShortcutTest() {
        super(() -> Providers.soft(true));
    }

    @Test
    void aLinkStartsOnTcpAndMovesWithoutLossOnceItIsBusy() {
        connect();
        expectTraffic(qa, qb);
        assertThat(SoftProvider.medium(qa)).contains("tcp");

        CompletionBatch batch = new CompletionBatch(1);
        long start = System.nanoTime();
        for (int sent = 0, afterwards = 0; afterwards < 10; sent++) {
            assertThat(System.nanoTime() - start).isLessThan(PATIENCE_NANOS);
            qb.post(receives().receive(1));
            // Large payloads count for more, so that even a slow machine makes the link busy.
            qa.post(sends().write(3, b.address(0), b.key()).local(a.region, 0, End.REGION_BYTES));
            qa.post(sends().send(2).withImmediate(sent).flag(SendBatch.SIGNALLED));
            while (b.queue.poll(batch) == 0) {
                expectNothing(a);
            }
            assertThat(batch.immediate(0)).isEqualTo(sent);
            expect(a, 2);
            afterwards += SoftProvider.medium(qb).equals(Optional.of("shm")) ? 1 : 0;
        }
        assertThat(SoftProvider.medium(qa)).contains("shm");
    }

    @Test
    void theFileHasNoNameOnceBothEndsUseIt(@TempDir Path directory) {
        reopen(directory, directory);
        assertThat(SoftProvider.medium(qa)).contains("shm");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void endsThatSeeDifferentDirectoriesStayOnTcp(@TempDir Path first, @TempDir Path second) {
        reopen(first, second);
        assertThat(SoftProvider.medium(qa)).contains("tcp");
        assertThat(first).isEmptyDirectory();
        assertThat(second).isEmptyDirectory();
    }

    private void reopen(Path ofA, Path ofB) {
        a.close();
        b.close();
        a = new End(Providers.eagerSharedMemory(ofA));
        b = new End(Providers.eagerSharedMemory(ofB));
        connect();
        expectTraffic(qa, qb);
    }
}
