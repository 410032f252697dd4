package io.reverbs.engine.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.internal.loop.ManualLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A pool on a manual loop, and what it warns of. */
final class TestPool {
    static final int KIB = 1024;

    final ManualLoop loop = new ManualLoop();
    final FakeDomain domain = new FakeDomain();
    final List<String> warnings = new ArrayList<>();
    final List<Throwable> origins = new ArrayList<>();
    final MemoryPool pool;

    /** @param hocon the memory block's settings, over slabs of 64 KiB up to 256 KiB */
    TestPool(String hocon) {
        var settings = ReverbsSettings.defaults()
                .withOverrides("memory { slab-size = 64KiB, max-size = 256KiB }\nmemory { " + hocon + " }");
        pool = new MemoryPool(settings.memory(), loop, (warning, origin) -> {
            warnings.add(warning);
            if (origin != null) {
                origins.add(origin);
            }
        });
        pool.attach(domain, true);
    }

    CompletableFuture<Lease> ask(long size) {
        CompletableFuture<Lease> lease = pool.lease(size, true);
        loop.settle();
        return lease;
    }

    Lease take(long size) {
        CompletableFuture<Lease> lease = ask(size);
        assertThat(lease).isCompleted();
        return lease.join();
    }

    void release(Lease lease) {
        lease.release();
        loop.settle();
    }
}
