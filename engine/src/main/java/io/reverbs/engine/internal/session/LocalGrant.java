package io.reverbs.engine.internal.session;

import io.reverbs.engine.Grant;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.memory.Allocation;
import io.reverbs.engine.internal.session.Exposures.Exposure;
import io.reverbs.verbs.MemoryRegion;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A grant at the end that made it. It pins its memory until it is revoked and its last key is dead. */
public final class LocalGrant implements Grant {
    final long id;
    final Allocation memory;
    final long offset;
    final long length;
    final int access;
    final boolean windowed;
    /** By lane. */
    final List<@Nullable Exposure> exposures;

    Allocation.@Nullable Claim claim;

    @Nullable
    Timer expiry;
    /** Its own registration, where it has no windows. */
    @Nullable
    MemoryRegion region;

    Runnable onRegistered = () -> {};
    Consumer<RuntimeException> onRefused;
    boolean revoked;

    private final SessionMachine session;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    /** One until it is revoked, and one for each window or registration. */
    private int keepers = 1;

    private boolean abandoned;

    LocalGrant(
            SessionMachine session,
            long id,
            Allocation memory,
            long offset,
            long length,
            int access,
            boolean windowed) {
        this.session = session;
        this.id = id;
        this.memory = memory;
        this.offset = offset;
        this.length = length;
        this.access = access;
        this.windowed = windowed;
        this.exposures = Arrays.asList(new Exposure[session.lanes.length]);
        this.onRefused =
                failure -> session.owner.onTrouble("A grant could not be registered, and is withdrawn", failure);
    }

    /** Reports, on the loop, whether the device took the grant. Call it in the turn that made the grant. */
    public void whenUsable(Runnable usable, Consumer<RuntimeException> refused) {
        if (windowed) {
            usable.run();
        } else {
            onRegistered = usable;
            onRefused = refused;
        }
    }

    boolean isExclusive() {
        return claim != null && claim.exclusive();
    }

    void keep() {
        keepers++;
    }

    void drop() {
        if (--keepers == 0) {
            if (claim != null) {
                memory.unclaim(claim);
            }
            setAbandoned(false);
            memory.unpin();
            ended.complete(null);
        }
    }

    void setAbandoned(boolean value) {
        if (value && !abandoned && keepers > 0) {
            memory.abandon();
            abandoned = true;
        } else if (!value && abandoned) {
            memory.recover();
            abandoned = false;
        }
    }

    @Override
    public RemoteAddress address() {
        return new RemoteAddress(session.loop.incarnation, id, length, 0);
    }

    @Override
    public CompletionStage<Void> revoke() {
        if (session.host.isCurrentThread()) {
            session.grants.revoke(this);
        } else {
            session.host.execute(() -> session.guard(() -> session.grants.revoke(this)));
        }
        return ended();
    }

    @Override
    public CompletionStage<Void> ended() {
        return ended.thenRunAsync(() -> {}, session.host::callBack);
    }
}
