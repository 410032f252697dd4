package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The requests that a queue pair has accepted and not yet ended, oldest first. As on the strictest cards, a slot is
 * free again only once a completion for it, or for a later request, has been polled.
 */
final class SendQueue {
    static final String POST = "Posting a send";

    private final SoftQueuePair owner;
    private final int depth;
    private final int maxSegments;
    private @Nullable Request oldest;
    private @Nullable Request newest;
    private long posted;
    private long ended;
    private long freed;

    SendQueue(SoftQueuePair owner, int depth, int maxSegments) {
        this.owner = owner;
        this.depth = depth;
        this.maxSegments = maxSegments;
    }

    @Nullable
    Request oldest() {
        return oldest;
    }

    Request add(SendBatch batch, int index) {
        if (posted - freed == depth) {
            throw new PostException(
                    POST, VerbsException.ENOMEM, "the queue is full at " + depth + "; poll its completions", index);
        }
        Request request = owner.channel.takeRequest();
        request.copy(batch, index);
        String flaw = flaw(request, batch.segmentCount(index));
        if (flaw != null) {
            throw new PostException(POST, VerbsException.EINVAL, flaw, index);
        }
        if (request.has(SendBatch.INLINE)) {
            request.copyInline(batch, index, owner.domain.device.keys, owner.channel.span);
        }
        if (newest == null) {
            oldest = request;
        } else {
            newest.next = request;
        }
        newest = request;
        posted++;
        return request;
    }

    void endOldest(Status status) {
        Request request = removeOldest();
        boolean success = status == Status.SUCCESS;
        if (!success || request.has(SendBatch.SIGNALLED)) {
            owner.completions.addSend(request.id, status, owner.number(), success ? request.length() : 0, this, ended);
        }
        owner.channel.recycle(request);
    }

    void flush() {
        while (oldest != null) {
            endOldest(Status.FLUSHED);
        }
    }

    void clear() {
        while (oldest != null) {
            owner.channel.recycle(removeOldest());
        }
        freed = posted;
    }

    void freeSlots(long upTo) {
        freed = Math.max(freed, upTo);
    }

    private Request removeOldest() {
        Request request = Objects.requireNonNull(oldest);
        oldest = request.next;
        if (oldest == null) {
            newest = null;
        }
        ended++;
        return request;
    }

    private @Nullable String flaw(Request request, int segments) {
        long bytes = request.local.bytes();
        if (segments > maxSegments) {
            return "it has more segments than " + maxSegments;
        }
        if (bytes > Integer.MAX_VALUE) {
            return "a request moves less than 2 GiB, and this has " + bytes + " bytes";
        }
        if (request.has(SendBatch.INLINE)
                && (bytes > Limits.INLINE_BYTES || request.isLocal() || Request.fetches(request.opcode))) {
            return "only a send or a write of up to " + Limits.INLINE_BYTES + " bytes can be inline";
        }
        if (Request.isAtomic(request.opcode) && (bytes != Long.BYTES || request.remoteAddress % Long.BYTES != 0)) {
            return "an atomic needs 8 local bytes and a remote address that is a multiple of 8";
        }
        return null;
    }
}
