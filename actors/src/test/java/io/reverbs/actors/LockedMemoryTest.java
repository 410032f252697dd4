package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Payload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

/** Two engines with default settings share the common locked-memory limit. {@code .ci/run memlock} runs it. */
@Tag("memlock")
class LockedMemoryTest extends TwoEngines {
    private static final int LEASE = 64 * 1024;

    @Test
    void trafficAndRebuildsGoOnAtTheLimitWhileLeasesWait() throws IOException {
        assumeTrue(
                Files.readString(Path.of("/proc/self/limits")).matches("(?s).*locked memory +8388608 .*")
                        && System.getenv("SOFTROCE_HOST") != null,
                "needs a Soft-RoCE guest with --memlock 8M");
        connect("", ECHO);
        List<String> advice = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> full = new CompletableFuture<>();
        client.logTo(Level.WARN, entry -> {
            if (entry.message().contains("raise")) {
                advice.add(entry.message());
                full.complete(null);
            }
        });

        List<Buffer> held = new ArrayList<>();
        CompletableFuture<Buffer> waiting = client.lease(LEASE).toCompletableFuture();
        while (await(CompletableFuture.anyOf(waiting, full)) != null) {
            held.add(waiting.join());
            waiting = client.lease(LEASE).toCompletableFuture();
        }
        CompletableFuture<Buffer> behind = client.lease(LEASE).toCompletableFuture();
        assertThat(failureOf(session.grant(held.getFirst().all(), GrantTerms.READ)))
                .hasMessageContainingAll("LIMIT_REACHED", "ulimit -l");
        rebuild(0);
        assertThat(await(session.request(Payload.of(new byte[2_000_000]))).size())
                .isEqualTo(2_000_000);
        assertThat(waiting).isNotDone();

        held.forEach(Buffer::release);
        try (Buffer granted = await(waiting);
                Buffer _ = await(behind)) {
            await(session.grant(granted.all(), GrantTerms.READ));
        }
        await(client.stop());
        assertThat(advice).singleElement().asString().contains("8388608", "ulimit -l");
    }

    @Override
    protected String provider() {
        return SoftRoce.provider();
    }
}
