package io.reverbs.benchmarks.harness;

import java.util.Locale;

/** How the application meets the transport. */
public enum Api {
    LOOP,
    FUTURE,
    ACTOR,
    STREAM;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
