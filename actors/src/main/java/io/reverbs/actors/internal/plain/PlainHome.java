package io.reverbs.actors.internal.plain;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.internal.Steps;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.plain.PlainConnection;
import io.reverbs.actors.plain.PlainSpec;
import io.reverbs.engine.CloseReason;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** One plain connection's life. It outlives the actor, so that a crash winds it up too. The loop owns it. */
public final class PlainHome {
    /** What exists once the queue pair does. */
    record Parts(PlainQueuePair resources, WorkQueues work, Completions completions) {}

    private final Site site;
    private final Loop loop;
    private final Steps steps;
    private final CompletableFuture<PlainConnection> opened;
    private final Consumer<PlainHome> onReleased;
    private final Replies replies;

    private @Nullable Parts parts;
    private @Nullable ActorRef<PlainActor.Command> actor;
    private @Nullable ConnectionException cause;
    private boolean endedByFlush;

    /** @param onReleased runs on the loop, when it holds nothing of the device's any more */
    public PlainHome(Site site, CompletableFuture<PlainConnection> opened, Consumer<PlainHome> onReleased) {
        this.site = site;
        this.loop = site.loop();
        this.steps = new Steps(loop);
        this.opened = opened;
        this.onReleased = onReleased;
        this.replies = new Replies(loop);
    }

    static ConnectionException ending(Reason reason, String detail, @Nullable RuntimeException failure) {
        String suffix = failure == null ? "" : ": " + failure.getMessage();
        return new ConnectionException(reason, reason + " (" + detail + suffix + ")", 0, PrivateData.NONE, failure);
    }

    /** Makes the queue pair, then has {@code spawn} start its actor on this loop. */
    public void start(PlainSpec spec, Consumer<Behavior<?>> spawn) {
        steps.add(
                () -> new PlainQueuePair(site, spec),
                made -> {
                    WorkQueues work = new WorkQueues(made.queuePair, made.regions, spec);
                    parts = new Parts(made, work, new Completions(loop, made.completions, work, this));
                    if (cause == null) {
                        spawn.accept(PlainActor.create(this));
                    } else {
                        windUp(cause);
                    }
                },
                failure -> {
                    onReleased.accept(this);
                    loop.callBack(() -> opened.completeExceptionally(failure));
                });
    }

    /** The device is about to be closed. */
    public void evict(CloseReason reason, String detail) {
        end(ending(reason == CloseReason.ENGINE_STOPPED ? Reason.CLOSED : Reason.DEVICE_REMOVED, detail, null));
    }

    /** Returns whether the actor is still needed. */
    boolean onActor(ActorRef<PlainActor.Command> started) {
        if (cause != null) {
            return false;
        }
        actor = started;
        PlainConnection handle = new PlainHandle(loop, started, requireNonNull(parts), replies);
        loop.callBack(() -> {
            if (!opened.complete(handle)) {
                handle.close(); // The caller has cancelled.
            }
        });
        return true;
    }

    void register(MemorySegment memory, int access, CompletableFuture<MemoryRegion> reply) {
        if (cause == null) {
            steps.add(
                    () -> resources().regions.register(memory, access),
                    region -> replies.give(reply, region),
                    failure -> replies.fail(reply, failure));
        }
    }

    void connect(QueuePairAddress remote, CompletableFuture<Done> reply) {
        connectBy(reply, () -> {
            resources().connect(remote);
            replies.give(reply, Done.done());
        });
    }

    void connect(ConnectSpec spec, CompletableFuture<PrivateData> reply) {
        connectBy(reply, () -> resources().connect(spec, data -> replies.give(reply, data), onEnded(reply)));
    }

    void accept(ConnectionRequest request, PrivateData data, CompletableFuture<Done> reply) {
        connectBy(
                reply, () -> resources().accept(request, data, _ -> replies.give(reply, Done.done()), onEnded(reply)));
    }

    void onFailedRequest(Status status) {
        if (cause == null) {
            endedByFlush = status == Status.FLUSHED;
            end(ending(Reason.BROKEN, "a request completed with status " + status, null));
        }
    }

    /** The first cause stands. */
    void end(ConnectionException why) {
        if (cause == null) {
            cause = why;
            if (parts != null) {
                windUp(why);
            }
        }
    }

    /** A failed connect is told at once: its deadline does not allow for taking the queue pair down. */
    private Consumer<ConnectionException> onEnded(CompletableFuture<?> reply) {
        return why -> loop.execute(() -> {
            end(why);
            // A rejection flushes the early receives, and that may be polled before this news arrives.
            replies.fail(reply, endedByFlush && why.reason() != Reason.CLOSED ? why : requireNonNull(cause));
        });
    }

    /** The device's refusal leaves the queue pair half way. Any other failure has changed nothing. */
    private void connectBy(CompletableFuture<?> reply, Runnable connect) {
        if (cause == null) {
            steps.add(connect, () -> {}, failure -> {
                if (failure instanceof VerbsException) {
                    end(ending(Reason.LOCAL_FAILURE, "it could not be connected", failure));
                } else {
                    replies.fail(reply, failure);
                }
            });
        }
    }

    private void windUp(ConnectionException why) {
        Parts all = requireNonNull(parts);
        all.work.shut(why);
        // A flush that the peer's disconnect caused may be polled before the news of that arrives.
        steps.add(
                all.resources::disconnect,
                verdict -> drain(all, endedByFlush ? verdict.orElse(why) : why),
                _ -> drain(all, why));
    }

    private void drain(Parts all, ConnectionException why) {
        Runnable destroy = () -> steps.add(all.resources::close, () -> release(why, null), f -> release(why, f));
        steps.add(
                () -> all.resources.flush(all.completions.marker),
                () -> all.completions.drain(site.settings().recovery().drainTimeout(), destroy),
                _ -> all.completions.drain(Duration.ZERO, destroy));
    }

    private void release(ConnectionException why, @Nullable RuntimeException refusal) {
        onReleased.accept(this);
        if (actor != null) {
            actor.tell(new PlainActor.Released());
        }
        replies.close(why, refusal);
        if (actor == null) {
            loop.callBack(() -> opened.completeExceptionally(why));
        }
    }

    private PlainQueuePair resources() {
        return requireNonNull(parts).resources;
    }
}
