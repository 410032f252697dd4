package io.reverbs.verbs.ibverbs.internal;

import static java.lang.foreign.ValueLayout.ADDRESS;

import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteOrder;

/** The native libraries of rdma-core. Once loaded they stay, as their drivers cannot be unloaded. */
public enum Library {
    IBVERBS("libibverbs.so.1", "libibverbs1 and ibverbs-providers (Debian, Ubuntu) or libibverbs (Fedora, RHEL)"),
    RDMACM("librdmacm.so.1", "librdmacm1 (Debian, Ubuntu) or librdmacm (Fedora, RHEL)");

    private final String fileName;
    private final String packages;

    Library(String fileName, String packages) {
        this.fileName = fileName;
        this.packages = packages;
    }

    public static boolean isLinux() {
        return "Linux".equals(System.getProperty("os.name"));
    }

    public String fileName() {
        return fileName;
    }

    @SuppressWarnings("restricted")
    public SymbolLookup load() {
        if (!isLinux() || ADDRESS.byteSize() != 8 || ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
            throw missing("RDMA devices are supported on 64-bit little-endian Linux only");
        }
        try {
            return SymbolLookup.libraryLookup(fileName, Arena.global());
        } catch (IllegalArgumentException notFound) {
            throw missing("the library was not found; install " + packages);
        }
    }

    private UnavailableException missing(String detail) {
        return new UnavailableException(Step.LIBRARY, "Loading " + fileName, Abi.ENOENT, detail);
    }
}
