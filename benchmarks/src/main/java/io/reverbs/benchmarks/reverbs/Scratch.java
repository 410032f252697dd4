package io.reverbs.benchmarks.reverbs;

import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.engine.Message;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Brings what the harness checks of a message to where the harness can read it. One loop uses it. */
final class Scratch {
    private static final int COPIED_WHOLE = 1024;

    private final Payload payload;
    private final MemorySegment memory;

    Scratch(Payload payload) {
        this.payload = payload;
        this.memory = Arena.ofAuto().allocate(payload.size(), 64);
        payload.write(memory, 0, 0);
    }

    MemorySegment of(Message message, long sequence) {
        if (payload.size() <= COPIED_WHOLE || Payload.comparesBody(sequence)) {
            message.copyTo(memory, 0);
        } else {
            payload.copyStamps(message::getLong, memory);
        }
        return memory;
    }
}
