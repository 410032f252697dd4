package io.reverbs.actors.internal.plain;

import io.reverbs.actors.plain.PlainSpec;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.RequestBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.ConnectionException;
import org.jspecify.annotations.Nullable;

/**
 * Posts a user's requests, from any thread, as long as the completion queue has room for them. Devices do not see to
 * that: some free a request's place before its completion is polled, and a broken queue pair completes every post.
 */
final class WorkQueues {
    private static final String POST = "Posting to a plain connection";

    private final QueuePair queuePair;
    private final Regions regions;
    private final PlainSpec spec;

    /** A ring with an entry for each signalled send in flight: how many sends had been posted, up to that one. */
    private final long[] signalled;

    private long signalledHead;
    private long signalledTail;
    private long sendsPosted;
    private long sendsCovered;
    private int receives;
    private @Nullable ConnectionException end;

    WorkQueues(QueuePair queuePair, Regions regions, PlainSpec spec) {
        this.queuePair = queuePair;
        this.regions = regions;
        this.spec = spec;
        this.signalled = new long[spec.sendDepth()];
    }

    synchronized void post(SendBatch batch) {
        requireRoom(batch, spec.sendDepth() - (sendsPosted - sendsCovered), "send");
        for (int i = 0; i < batch.size(); i++) {
            check(batch, i);
        }
        try {
            queuePair.post(batch);
        } catch (PostException refusal) {
            record(batch, refusal.accepted());
            throw refusal;
        }
        record(batch, batch.size());
    }

    synchronized void post(ReceiveBatch batch) {
        requireRoom(batch, spec.receiveDepth() - receives, "receive");
        try {
            queuePair.post(batch);
        } catch (PostException refusal) {
            receives += refusal.accepted();
            throw refusal;
        }
        receives += batch.size();
    }

    /** Gives room back, and returns the first failure's status, or success. After a failure no room is needed. */
    synchronized Status settle(CompletionBatch completions) {
        for (int i = 0; i < completions.size(); i++) {
            if (completions.status(i) != Status.SUCCESS) {
                return completions.status(i);
            }
            if (completions.isReceive(i)) {
                receives--;
            } else {
                sendsCovered = signalled[(int) (signalledHead++ % signalled.length)];
            }
        }
        return Status.SUCCESS;
    }

    /** Once this returns, nothing more is posted. */
    synchronized void shut(ConnectionException why) {
        end = why;
    }

    private void requireRoom(RequestBatch batch, long room, String kind) {
        if (end != null) {
            throw new ConnectionException(
                    end.reason(), String.valueOf(end.getMessage()), end.status(), end.privateData(), end);
        }
        if (batch.size() > room) {
            String detail = "the " + kind + " depth leaves room for " + room + " requests, not " + batch.size()
                    + "; room returns as the stream takes completions";
            throw new PostException(POST, VerbsException.ENOMEM, detail, 0);
        }
    }

    private void check(SendBatch batch, int request) {
        // Some devices let any queue pair invalidate any window, and the only windows here are sessions' grants.
        if (batch.opcode(request) == Opcode.BIND_WINDOW || batch.opcode(request) == Opcode.INVALIDATE) {
            throw new PostException(POST, VerbsException.EOPNOTSUPP, "it has no memory windows", 0);
        }
        // The driver copies inline data in this process, and checks no key.
        if ((batch.flags(request) & SendBatch.INLINE) != 0) {
            for (int i = 0; i < batch.segmentCount(request); i++) {
                if (!regions.covers(batch.segmentAddress(request, i), batch.segmentLength(request, i))) {
                    throw new PostException(
                            POST, VerbsException.EFAULT, "inline data must lie in one of its open regions", 0);
                }
            }
        }
    }

    private void record(SendBatch batch, int count) {
        for (int i = 0; i < count; i++) {
            sendsPosted++;
            if ((batch.flags(i) & SendBatch.SIGNALLED) != 0) {
                signalled[(int) (signalledTail++ % signalled.length)] = sendsPosted;
            }
        }
    }
}
