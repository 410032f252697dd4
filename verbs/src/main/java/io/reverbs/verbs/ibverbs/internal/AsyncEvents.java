package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.DeviceEvent.Kind;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvAsyncEvent;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQp;
import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that reads a device's asynchronous events. It acknowledges each before anyone hears of it. */
final class AsyncEvents {
    private static final Logger LOG = LoggerFactory.getLogger(AsyncEvents.class);

    private final Context context;
    private final Consumer<DeviceEvent> listener;
    private final Sleeper sleeper;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean stopping;

    private AsyncEvents(Context context, Consumer<DeviceEvent> listener) {
        this.context = context;
        this.listener = listener;
        this.sleeper = new Sleeper(context.struct().i32(IbvContext.ASYNC_FD));
    }

    static AsyncEvents start(Context context, Consumer<DeviceEvent> listener) {
        AsyncEvents events = new AsyncEvents(context, listener);
        Thread.ofPlatform().daemon().name("reverbs-events-" + context.name()).start(events::run);
        return events;
    }

    /** Returns once the thread has left the context for good. */
    void stop() {
        stopping = true;
        sleeper.wakeUp();
        ended.join();
    }

    private void run() {
        try (sleeper;
                Arena arena = Arena.ofConfined()) {
            Struct event = Struct.allocate(arena, IbvAsyncEvent.BYTES);
            while (!stopping) {
                if (sleeper.await(Long.MAX_VALUE)) {
                    take(event);
                }
            }
        } catch (VerbsException e) {
            LOG.warn("Lost device {}: {}", context.name(), e.getMessage());
            tell(new DeviceEvent(Kind.DEVICE_FATAL, 0));
        } finally {
            ended.complete(true);
        }
    }

    private void take(Struct event) {
        try {
            context.verbs().getAsyncEvent.status(context.struct().address(), event.address());
        } catch (VerbsException e) {
            if (e.errno() == Abi.EAGAIN) {
                return;
            }
            throw e;
        }
        Kind kind = kindOf(event.i32(IbvAsyncEvent.EVENT_TYPE));
        // The queue pair cannot be destroyed until the event is acknowledged.
        int queuePair = kind == Kind.QUEUE_PAIR_ERROR || kind == Kind.LAST_RECEIVE_TAKEN
                ? event.follow(IbvAsyncEvent.ELEMENT).i32(IbvQp.QP_NUM)
                : 0;
        context.verbs().ackAsyncEvent.call(event.address());
        tell(new DeviceEvent(kind, queuePair));
    }

    private void tell(DeviceEvent event) {
        try {
            listener.accept(event);
        } catch (RuntimeException e) {
            LOG.error("The listener of device {} failed on {}", context.name(), event, e);
        }
    }

    private static Kind kindOf(int type) {
        return switch (type) {
            case Abi.IBV_EVENT_DEVICE_FATAL -> Kind.DEVICE_FATAL;
            case Abi.IBV_EVENT_CQ_ERR, Abi.IBV_EVENT_SRQ_ERR -> Kind.QUEUE_FATAL;
            case Abi.IBV_EVENT_QP_FATAL, Abi.IBV_EVENT_QP_REQ_ERR, Abi.IBV_EVENT_QP_ACCESS_ERR -> Kind.QUEUE_PAIR_ERROR;
            case Abi.IBV_EVENT_QP_LAST_WQE_REACHED -> Kind.LAST_RECEIVE_TAKEN;
            case Abi.IBV_EVENT_PORT_ERR -> Kind.PORT_DOWN;
            case Abi.IBV_EVENT_PORT_ACTIVE -> Kind.PORT_ACTIVE;
            case Abi.IBV_EVENT_GID_CHANGE, Abi.IBV_EVENT_LID_CHANGE -> Kind.ADDRESS_CHANGED;
            default -> Kind.OTHER;
        };
    }
}
