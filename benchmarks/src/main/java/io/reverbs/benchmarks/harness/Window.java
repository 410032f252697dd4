package io.reverbs.benchmarks.harness;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The client's work for one session: it says when to send, checks the replies and times them. Operations complete in
 * the order in which they began. One thread at a time uses it.
 *
 * <p>A subject asks for {@link #due} at the start, after replies and when {@link Load#onSchedule} wakes it, and sends
 * that many requests, each numbered by {@link #next}.
 */
public final class Window {
    final CompletableFuture<Boolean> answered = new CompletableFuture<>();
    /** Hands the latencies over to the measuring thread, once the load has stopped and every reply has come. */
    final CompletableFuture<Histogram> drained = new CompletableFuture<>();

    private final Load load;
    private final @Nullable Schedule schedule;
    private final int depth;
    private final int timeEvery;
    private final long[] startNanos;
    private final Histogram latencies = Load.histogram();
    private final AtomicLong completed = new AtomicLong();
    private int lap;
    private long sent;
    private long nextTimedSend;
    private long nextTimedReply;
    private long firstOfLap;
    private long tick;

    Window(Load load, Trial trial, @Nullable Schedule schedule) {
        this.load = load;
        this.schedule = schedule;
        this.depth = trial.depth();
        this.timeEvery = trial.workload().timeEvery();
        this.startNanos = new long[Integer.highestOneBit(depth) * 2];
    }

    /** How many operations may begin now. */
    public int due() {
        if (lap != load.lap()) {
            beginLap();
        }
        int inFlight = (int) (sent - completed.getPlain());
        if (load.stopped()) {
            if (inFlight == 0) {
                drained.complete(latencies);
            }
            return 0;
        }
        return schedule == null ? depth - inFlight : Math.clamp(schedule.nextTick() - tick, 0, depth - inFlight);
    }

    /** Begins an operation, and returns its sequence number. */
    public long next() {
        if (sent == nextTimedSend) {
            startNanos[slot(sent)] = schedule == null ? System.nanoTime() : schedule.timeOf(tick);
            nextTimedSend += timeEvery;
        }
        tick++;
        return sent++;
    }

    /** Checks the reply to the oldest operation, and completes it. */
    public void reply(MemorySegment from, long offset, int length) {
        Payload.REPLY.check(from, offset, length, completed.getPlain());
        complete();
    }

    /** Completes the oldest operation, whose outcome the caller has checked. */
    public void complete() {
        long sequence = completed.getPlain();
        if (sequence == sent) {
            throw new RunFailure("a reply came that no request asked for");
        }
        if (sequence == nextTimedReply) {
            time(sequence);
        }
        completed.setRelease(sequence + 1);
    }

    /** How many operations have completed. Any thread may ask. */
    public long completed() {
        return completed.getAcquire();
    }

    private void time(long sequence) {
        nextTimedReply += timeEvery;
        if (sequence >= firstOfLap) {
            latencies.recordValue(System.nanoTime() - startNanos[slot(sequence)]);
        }
        if (sequence == 0) {
            answered.complete(true);
        }
    }

    private void beginLap() {
        lap = load.lap();
        firstOfLap = sent;
        latencies.reset();
        if (schedule != null) {
            tick = schedule.nextTick(); // A backlog from cold code is no part of the measurement.
        }
    }

    private int slot(long sequence) {
        return (int) sequence & (startNanos.length - 1);
    }
}
