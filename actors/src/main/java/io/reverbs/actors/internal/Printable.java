package io.reverbs.actors.internal;

import io.reverbs.engine.internal.PeerText;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Stands in for a failure whose message, which may quote what a peer sent, would forge a line of a stack trace. */
final class Printable extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Printable(Throwable original, Set<Throwable> seen) {
        super(PeerText.clean(original.toString(), EngineLog.MAX_LINE));
        setStackTrace(original.getStackTrace());
        Throwable cause = original.getCause();
        if (cause != null && seen.add(cause)) {
            initCause(new Printable(cause, seen));
        }
        for (Throwable suppressed : original.getSuppressed()) {
            if (seen.add(suppressed)) {
                addSuppressed(new Printable(suppressed, seen));
            }
        }
    }

    /** The failure itself if all that it would print is safe, and otherwise a copy. */
    static Throwable of(Throwable failure) {
        return isSafe(failure, identitySet()) ? failure : new Printable(failure, identitySet());
    }

    private static boolean isSafe(Throwable failure, Set<Throwable> seen) {
        if (!seen.add(failure)) {
            return true;
        }
        String text = failure + " " + failure.getMessage();
        Throwable cause = failure.getCause();
        boolean safe =
                PeerText.clean(text, 2 * EngineLog.MAX_LINE).equals(text) && (cause == null || isSafe(cause, seen));
        for (Throwable suppressed : failure.getSuppressed()) {
            safe &= isSafe(suppressed, seen);
        }
        return safe;
    }

    private static Set<Throwable> identitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
