package io.reverbs.verbs.ibverbs;

import io.reverbs.verbs.ibverbs.internal.Libc;
import io.reverbs.verbs.ibverbs.internal.Library;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What a host offers to the ibverbs provider. It has either a choice or a problem.
 *
 * @param devices those that could be opened
 * @param choice what the settings would take, and why
 * @param problem why nothing would be taken
 */
public record Survey(List<DeviceInfo> devices, Optional<PathChoice> choice, Optional<UnavailableException> problem) {
    /** A native library, and what to do if it does not load. */
    public record LibraryInfo(String name, Optional<UnavailableException> problem) {}

    /** Tries to load libibverbs and librdmacm. */
    public static List<LibraryInfo> libraries() {
        return Stream.of(Library.values()).map(Survey::tryToLoad).toList();
    }

    /** The bytes that this process may register; empty if there is no limit, or the system is not Linux. */
    public static OptionalLong lockedMemoryLimit() {
        return Library.isLinux() ? Libc.lockedMemoryLimit() : OptionalLong.empty();
    }

    private static LibraryInfo tryToLoad(Library library) {
        try {
            library.load();
            return new LibraryInfo(library.fileName(), Optional.empty());
        } catch (UnavailableException problem) {
            return new LibraryInfo(library.fileName(), Optional.of(problem));
        }
    }
}
