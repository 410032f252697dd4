package io.reverbs.verbs;

/** Completions of work requests. One that overruns is lost, so size it for all that can be posted. */
public interface CompletionQueue extends AutoCloseable {
    /** Replaces the contents of {@code batch} with what is there, and returns how many that is. */
    int poll(CompletionBatch batch);

    /** Asks for one wake-up at the next completion. Those already queued cause none: poll again before sleeping. */
    void arm();

    @Override
    void close();
}
