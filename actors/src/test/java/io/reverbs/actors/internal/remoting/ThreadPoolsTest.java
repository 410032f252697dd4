package io.reverbs.actors.internal.remoting;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;

class ThreadPoolsTest {
    @Test
    void growsToItsLimitThenQueuesAndLosesNothingAtShutdown() throws InterruptedException {
        List<Runnable> late = new ArrayList<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        CountDownLatch started = new CountDownLatch(2);
        CountDownLatch finished = new CountDownLatch(5);
        ThreadPoolExecutor pool = ThreadPools.elastic("test-", 2, late::add);
        for (int i = 0; i < 5; i++) {
            pool.execute(() -> {
                started.countDown();
                release.join();
                finished.countDown();
            });
        }
        started.await();
        assertThat(pool.getPoolSize()).isEqualTo(2);
        assertThat(pool.getQueue()).hasSize(3);

        pool.shutdown();
        Runnable straggler = () -> {};
        pool.execute(straggler);
        release.complete(null);
        finished.await();
        assertThat(late).containsExactly(straggler);
    }
}
