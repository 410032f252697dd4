package io.reverbs.engine.internal.loop;

import io.reverbs.verbs.VerbsException;

/** Closes verbs resources. Memory is safe to reuse only once a close has succeeded, so one refusal is not final. */
public final class Cleanup {
    private static final int ATTEMPTS = 4;

    private Cleanup() {}

    /** Blocks. Throws the last refusal if the device keeps refusing. */
    public static void insist(Runnable close) {
        for (int attempt = 1; ; attempt++) {
            try {
                close.run();
                return;
            } catch (VerbsException refusal) {
                if (attempt == ATTEMPTS) {
                    throw refusal;
                }
            }
        }
    }
}
