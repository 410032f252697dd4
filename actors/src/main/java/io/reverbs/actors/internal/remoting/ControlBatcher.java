package io.reverbs.actors.internal.remoting;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.engine.EngineAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Gathers the control messages that one loop has for each peer, until the loop has run the tasks that are waiting.
 * When many sessions open or break at once, a message each would overflow remoting's queues. The loop owns it.
 */
final class ControlBatcher {
    /** With the largest message on top, this still fits the smallest frame that Artery allows. */
    private static final int FULL_BYTES = 16 * 1024;

    final Loop loop;

    private final BiConsumer<EngineAddress, List<byte[]>> sender;
    private final Map<EngineAddress, Batch> batches = new LinkedHashMap<>();

    private static final class Batch {
        final List<byte[]> messages = new ArrayList<>();
        int bytes;
    }

    ControlBatcher(Loop loop, BiConsumer<EngineAddress, List<byte[]>> sender) {
        this.loop = loop;
        this.sender = sender;
    }

    void add(EngineAddress to, byte[] message) {
        if (batches.isEmpty()) {
            loop.execute(this::flush);
        }
        Batch batch = batches.computeIfAbsent(to, _ -> new Batch());
        batch.messages.add(message);
        batch.bytes += Integer.BYTES + message.length;
        if (batch.bytes >= FULL_BYTES) {
            batches.remove(to);
            sender.accept(to, batch.messages);
        }
    }

    private void flush() {
        try {
            batches.forEach((to, batch) -> sender.accept(to, batch.messages));
        } finally {
            batches.clear();
        }
    }
}
