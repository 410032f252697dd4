package io.reverbs.engine.internal.session;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.internal.loop.FakeReceiveQueue;
import io.reverbs.engine.internal.loop.ManualLoop;
import io.reverbs.engine.internal.loop.PacketMemory;
import io.reverbs.engine.internal.memory.FakeDomain;
import io.reverbs.engine.internal.memory.MemoryPool;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;

/** The sessions of one loop on a fake device, whose completions the test writes. */
final class ScriptedLoop implements AutoCloseable {
    static final EngineAddress ADDRESS = EngineAddress.parse("pekko://test/engine");
    static final int WINDOW = 16 * 1024;
    static final int MAX_MESSAGE = 64 * 1024;
    static final ReverbsSettings SETTINGS = ReverbsSettings.defaults()
            .withOverrides("session { packet-size = 4KiB, window = " + WINDOW + ", max-message-size = " + MAX_MESSAGE
                    + " }\nmemory.slab-size = 64KiB\nloop { receive-depth = 16, send-packets = 16 }");

    final ManualLoop host = new ManualLoop();
    final MemoryPool pool = new MemoryPool(SETTINGS.memory(), host, (_, _) -> {});
    final SessionLoop sessions;

    private final Arena arena = Arena.ofConfined();
    private final FakeReceiveQueue receives = new FakeReceiveQueue();
    private final CompletionBatch completions = new CompletionBatch(1);

    ScriptedLoop() {
        FakeDomain domain = new FakeDomain();
        pool.attach(domain, false);
        Capabilities device = new Capabilities(4096, 1, 1 << 20, true, false, true, false);
        sessions = new SessionLoop(
                new SessionLoop.Shared(SETTINGS, ADDRESS, 1, device, domain, pool),
                host,
                receives,
                domain.register(arena.allocate(PacketMemory.size(SETTINGS), 64), 0));
    }

    void receive(int queuePair, byte[] packet) {
        FakeReceiveQueue.Posted slot = receives.posted.remove();
        RawMemory.write(slot.address(), packet, 0, packet.length);
        complete(queuePair, slot.id(), Status.SUCCESS, packet.length);
        settle();
    }

    void complete(int queuePair, long id, Status status, int length) {
        completions.resize(0);
        completions.add(id, status, queuePair, id < 0, length, false, 0);
        sessions.onCompletions(completions);
    }

    void settle() {
        do {
            host.settle();
        } while (sessions.transmit());
    }

    @Override
    public void close() {
        pool.close();
        arena.close();
    }
}
