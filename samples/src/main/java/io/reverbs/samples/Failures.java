package io.reverbs.samples;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Puts a failure into words for a user. */
public final class Failures {
    private Failures() {}

    /** The failure itself, without what carried it out of a future or a lambda. */
    public static Throwable unwrap(Throwable failure) {
        boolean carrier = failure instanceof CompletionException
                || failure instanceof ExecutionException
                || failure instanceof UncheckedIOException;
        return carrier && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }

    public static String describe(Throwable failure) {
        // The messages of these three are a bare path.
        return switch (unwrap(failure)) {
            case NoSuchFileException e -> e.getFile() + ": no such file or folder";
            case AccessDeniedException e -> e.getFile() + ": permission denied";
            case FileAlreadyExistsException e -> e.getFile() + ": a file is in the way";
            case Throwable e -> Objects.requireNonNullElseGet(e.getMessage(), e::toString);
        };
    }
}
