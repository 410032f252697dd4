package io.reverbs.engine.internal.loop;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.VerbsException;
import java.util.ArrayDeque;

/** Keeps what is posted, for the test to fill. */
public final class FakeReceiveQueue implements SharedReceiveQueue {
    public record Posted(long id, long address) {}

    public final ArrayDeque<Posted> posted = new ArrayDeque<>();
    int room = Integer.MAX_VALUE;

    @Override
    public void post(ReceiveBatch batch) {
        for (int i = 0; i < batch.size(); i++) {
            if (posted.size() == room) {
                throw new PostException("post", VerbsException.ENOMEM, "full", i);
            }
            posted.add(new Posted(batch.id(i), batch.segmentAddress(i, 0)));
        }
    }

    @Override
    public void close() {}
}
