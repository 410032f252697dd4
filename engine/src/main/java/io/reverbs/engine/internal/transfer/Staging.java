package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.internal.memory.Lease;
import io.reverbs.engine.transfer.TransferException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A transfer's ring, and its share of the staging quota. Its transfer's loop owns it. */
final class Staging {
    private final TransferHost host;
    private final Runnable giveQuotaBack;
    private @Nullable Buffer ring;
    private @Nullable Runnable withdraw;
    private boolean released;

    Staging(TransferHost host, Runnable giveQuotaBack) {
        this.host = host;
        this.giveQuotaBack = giveQuotaBack;
    }

    /** The ring still holds its last user's bytes. Neither outcome follows a release. */
    void lease(Layout layout, Consumer<Lease> leased, Consumer<TransferException> failed) {
        withdraw = host.pool()
                .lease(
                        layout.bytes(),
                        true,
                        host.loop(),
                        lease -> {
                            if (released) {
                                lease.release();
                            } else {
                                ring = lease;
                                leased.accept(lease);
                            }
                        },
                        refusal -> {
                            if (!released) {
                                failed.accept(Failures.ofEngine(refusal));
                            }
                        });
    }

    /**
     * Takes the ring from under any read or write that is pending, whose segment then throws. One that is inside a
     * system call cannot be cut off, so the ring stays until {@code errands} have settled.
     */
    void release(Errands errands) {
        released = true;
        if (withdraw != null) {
            withdraw.run();
        }
        try {
            giveBack();
        } catch (IllegalStateException inUse) {
            errands.settled().whenComplete((_, _) -> host.loop().execute(this::giveBack));
        }
    }

    private void giveBack() {
        if (ring != null) {
            ring.release();
        }
        giveQuotaBack.run();
    }
}
