package io.reverbs.engine.internal.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.internal.admission.Quota;
import io.reverbs.engine.transfer.TransferException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's staging, and the grant through which the server reaches it. Its transfer's loop owns it. */
final class ClientRing {
    /** Quicker than a trip to another thread. */
    private static final int WIPED_ON_THE_LOOP = 256 * 1024;

    private final TransferHost host;
    private final LoopSession session;
    private final Layout layout;
    private final Pump pump;
    private final Staging staging;
    private @Nullable Buffer buffer;
    private @Nullable Grant grant;

    /** @throws OperationException if the engine has no staging left */
    ClientRing(Asker asker, Layout layout, Pump pump) {
        this.host = asker.host;
        this.session = asker.session;
        this.layout = layout;
        this.pump = pump;
        Quota quota = host.admission().staging();
        quota.takeUnowned(layout.bytes());
        this.staging = new Staging(host, () -> quota.giveUnowned(layout.bytes()));
    }

    /** A ring that the server may read is wiped first: its last user may have been another tenant. */
    void open(Consumer<Buffer> opened, Consumer<TransferException> failed) {
        staging.lease(
                layout,
                leased -> {
                    buffer = leased;
                    if (pump instanceof Drainer) {
                        opened.accept(leased);
                    } else if (layout.bytes() <= WIPED_ON_THE_LOOP) {
                        opened.accept(leased.wipe());
                    } else {
                        pump.errands.run(
                                () -> completedFuture(leased.wipe()),
                                host.loop(),
                                wiped -> {
                                    if (!pump.isHalted()) {
                                        opened.accept(wiped);
                                    }
                                },
                                cause -> failed.accept(Failures.ofClient(cause)));
                    }
                },
                failed);
    }

    /** Exclusive for a GET, so that the server's writes are replayed after a rebuild. */
    RemoteAddress grant() {
        GrantTerms terms = pump instanceof Filler ? GrantTerms.READ : GrantTerms.WRITE.withExclusive();
        grant = session.grant(requireNonNull(buffer).all(), terms);
        return grant.address();
    }

    /** The grant keeps the memory from its next user until the server can no longer reach it. */
    void close() {
        if (grant != null) {
            grant.revoke();
        }
        staging.release(pump.errands);
    }
}
