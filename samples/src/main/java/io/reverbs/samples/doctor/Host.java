package io.reverbs.samples.doctor;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import io.reverbs.verbs.ibverbs.Survey;
import java.io.File;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The facts about a machine.
 *
 * @param kernelDevices those that the kernel knows, whether or not libibverbs finds them
 */
record Host(
        boolean nativeAccess,
        List<Survey.LibraryInfo> libraries,
        List<String> kernelDevices,
        Survey survey,
        OptionalLong lockedMemoryLimit) {
    static Host inspect(IbverbsSettings settings) {
        return new Host(
                Survey.class.getModule().isNativeAccessEnabled(),
                Survey.libraries(),
                Stream.ofNullable(new File("/sys/class/infiniband").list())
                        .flatMap(Stream::of)
                        .sorted()
                        .toList(),
                new IbverbsProvider(settings).survey(),
                Survey.lockedMemoryLimit());
    }
}
