package io.reverbs.streams.internal;

import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Pekko's {@link CompletionStage}s, as the rest of the library expects them to behave. */
public final class Stages {
    private Stages() {}

    /** Pekko's stages send every dependent action to the common pool. This one runs them where it completes. */
    public static <T> CompletionStage<T> direct(CompletionStage<T> stage) {
        return stage.thenApplyAsync(Function.identity(), Runnable::run);
    }
}
