package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;

import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.engine.transfer.TransferRecord;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A transfer at its server, from its prepare to its record. The loop that prepares it owns it, until {@link Tickets}
 * hands it to the loop that readies it.
 */
final class Admitted {
    /** The least that a transfer reserves, so that the staging quota bounds the number of tickets too. */
    private static final int LEAST_RESERVED = 32 * 1024;

    final ObjectRequest request;
    final boolean atOnce;
    final Errands errands;
    final CompletableFuture<TransferRecord> recorded = new CompletableFuture<>();
    /** Set in the errand that opens the object. */
    volatile @Nullable Pump pump;

    long length;
    Layout layout;

    private final TransferHost host;
    private final long since;
    private long reserved;

    Admitted(TransferHost host, SessionInfo session, Frame.Prepare prepare) {
        Frame.Order order = prepare.order();
        String id = HexFormat.of().toHexDigits(host.loop().random().nextLong());
        this.length = order.direction() == Direction.PUT ? order.length() : UNKNOWN_LENGTH;
        this.request = new ObjectRequest(id, session, order.direction(), order.key(), order.range(), length);
        this.atOnce = prepare.atOnce();
        this.errands = new Errands(host.storage());
        this.layout = host.layout().within(prepare.most());
        this.host = host;
        this.since = host.loop().now();
    }

    /**
     * Raises the reservation to {@code bytes}.
     *
     * @throws OperationException if that is over a quota
     */
    void reserve(long bytes) {
        long wanted = Math.max(bytes, Math.min(LEAST_RESERVED, host.layout().chunkSize()));
        if (wanted > reserved) {
            host.admission().staging().take(request.principal(), wanted - reserved);
            reserved = wanted;
        }
    }

    void unreserve() {
        if (reserved > 0) {
            host.admission().staging().give(request.principal(), reserved);
            reserved = 0;
        }
    }

    /** @throws OperationException if there is none */
    void takeSlot() {
        host.admission().ready().take(request.principal(), 1);
    }

    void giveSlot() {
        host.admission().ready().give(request.principal(), 1);
    }

    void record(TransferHost owner, long bytes, @Nullable TransferException failure) {
        if (failure != null && failure.outcome() == TransferOutcome.STORE_FAILED && failure.getCause() != null) {
            owner.log().trouble(request.transfer(), "the store failed", failure.getCause());
        }
        recorded.complete(new TransferRecord(
                request,
                bytes,
                Duration.ofNanos(Math.max(0, owner.loop().now() - since)),
                failure == null ? TransferOutcome.COMPLETED : failure.outcome(),
                failure == null ? "" : failure.detail()));
    }
}
