package io.reverbs.engine.internal.session;

import io.reverbs.engine.OperationListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A slot of {@link Operations}, reused from one operation to the next. */
final class Operation {
    static final long CLOSED = -1;
    static final long NO_FRAME = -1;

    final int slot;
    long id = CLOSED;
    long deadline;

    @Nullable
    OperationListener listener;

    long context;
    /** The position of its message's last frame. */
    long frame;
    /** Accesses and acknowledgements still awaited. A request awaits its reply instead. */
    int awaited;
    /** Whether a write or an atomic of its has been posted. */
    boolean attempted;

    boolean request;
    boolean chain;
    long value;
    final List<Hold> holds = new ArrayList<>();

    /** The access of the slot's last operation, if that is over and can be used again. */
    @Nullable
    RemoteAccess spare;

    Operation(int slot) {
        this.slot = slot;
    }
}
