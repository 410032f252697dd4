package io.reverbs.testkit;

import io.reverbs.engine.Buffer;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.Map;

/** A node's simulated device: the faults that a test can cause in it, and what it holds. */
public interface TestDevice {
    /** When a work request fails. */
    enum Moment {
        /** Neither it nor anything behind it on its queue pair takes effect. */
        BEFORE_EFFECT,
        AFTER_EFFECT
    }

    /**
     * Ends the {@code nth} send request from now, counting from 1, with {@code status}; its queue pair moves to ERR.
     *
     * @param kinds the requests that count; all, if none is named
     */
    void failRequest(int nth, Status status, Moment moment, Opcode... kinds);

    /**
     * The next send request takes effect, as do those behind it, but none is acknowledged: the retry budget runs out.
     *
     * @param kinds the requests that count; all, if none is named
     */
    void loseAcknowledgement(Opcode... kinds);

    /** Completions from now on reach their queue this late, in order. */
    void delayCompletions(Duration delay);

    /** The completions of send requests come this much later still, so that receives overtake them. */
    void delaySendCompletions(Duration delay);

    /** The next flush completion never comes. */
    void loseFlush();

    /** The next completion lands after an empty poll and just before the queue is armed, so it raises no event. */
    void completeJustBeforeArming();

    /** The next {@code times} such calls fail with {@code errno}, and have no effect. */
    void failCall(VerbsCall call, int times, int errno);

    void portDown();

    void portUp();

    /** The GID leaves its slot, which cuts off the queue pairs that use it, and after a while returns in another. */
    void moveGid(Duration absence);

    /** Raises an event, whether or not it is true. */
    void raise(DeviceEvent.Kind kind);

    /** Until {@link #heal}, all calls but those that close fail, and nothing that was open ever works again. */
    void remove();

    /** Ends every fault, and forgets those that have not struck yet. */
    void heal();

    /** Whether the device, or a peer through it, could still read or write any of the buffer's memory. */
    boolean mayTouch(Buffer buffer);

    /** What it says of the queue pairs that are open, oldest first, by their numbers. */
    Map<Integer, QueuePair.Attributes> queuePairs();
}
