package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.ENOMEM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The error conventions, against functions of the C library that follow them. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "uses Linux's C library")
class NativeFunctionTest {
    private static final int EBADF = 9;
    private static final int ESRCH = 3;

    private final NativeFunction errnoLocation = libc("__errno_location");

    private static NativeFunction libc(String name) {
        return NativeFunction.find(Linker.nativeLinker().defaultLookup(), name);
    }

    @Test
    void aReturnedCodeWinsOverErrno() {
        NativeFunction advise = libc("posix_fadvise");
        expectFailure(() -> advise.status(-1, 0, 0, 0), EBADF, "posix_fadvise", "Bad file descriptor");
    }

    @Test
    void aNullPointerTakesErrno() {
        NativeFunction allocate = libc("malloc");
        expectFailure(() -> allocate.pointer(-1), ENOMEM, "malloc", "Cannot allocate memory");
    }

    @Test
    void minusOneTakesErrno() {
        expectFailure(() -> Libc.CLOSE.status(-1), EBADF, "close", "Bad file descriptor");
        expectFailure(() -> Libc.EVENTFD.count(0, -1), EINVAL, "eventfd", "Invalid argument");
    }

    @Test
    void aNegatedCodeWinsOverErrno() {
        NativeFunction parse = libc("atoi");
        try (Arena arena = Arena.ofConfined()) {
            long text = arena.allocateFrom("-22").address();
            expectFailure(() -> parse.status(text), EINVAL, "atoi", "Invalid argument");
            expectFailure(() -> parse.count(text), EINVAL, "atoi", "Invalid argument");
        }
    }

    @Test
    void successIgnoresErrno() {
        NativeFunction pid = libc("getpid");
        mislead();
        assertThat(pid.count()).isEqualTo(ProcessHandle.current().pid());
    }

    private void mislead() {
        RawMemory.putInt(errnoLocation.pointer(), ESRCH);
    }

    private void expectFailure(ThrowingCallable call, int errno, String... words) {
        VerbsException failure = catchThrowableOfType(VerbsException.class, () -> {
            mislead();
            call.call();
        });
        assertThat(failure).hasMessageContainingAll(words);
        assertThat(failure.errno()).isEqualTo(errno);
    }
}
