package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.soft.internal.wire.Header;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a send queue for one generation of a queue pair. Requests before the cursor are on the wire, or are local and
 * have run; they end in order as the peer acknowledges them. Links lose nothing, so the cursor goes back only for a
 * receiver that was not ready.
 */
final class Requester implements Sink {
    private enum Pace {
        FLOWING,
        /** Waiting for the peer to become ready, while the retry budget runs. */
        CALLING,
        /** Waiting out the peer's RNR timer. */
        BACKING_OFF,
        /** Trying the refused request alone, so that a stalled receiver costs little. */
        PROBING,
        /** The peer has left, or expects another sequence number. It will never answer, and the retry budget runs. */
        IGNORED
    }

    private final SoftQueuePair owner;
    private final Connection connection;
    private final SendQueue queue;
    private final Span span;

    private Pace pace = Pace.FLOWING;
    private @Nullable Request cursor;
    private int cursorBytes;
    private int nextPsn;
    private int acknowledged;
    private int inFlight;
    private int fetchesInFlight;
    private int responseBytes;
    private int refusals;
    /** Whether the peer will acknowledge all that is in flight without being asked again. */
    private boolean ackComing;

    private boolean ackNeeded;

    Requester(SoftQueuePair owner, Connection connection, int psn) {
        this.owner = owner;
        this.connection = connection;
        this.queue = owner.sends;
        this.span = owner.channel.span;
        this.nextPsn = psn;
    }

    int nextPsn() {
        return nextPsn;
    }

    void onPosted(Request request) {
        if (!request.isLocal()) {
            request.psn = nextPsn;
            nextPsn = (nextPsn + 1) & Header.SEQUENCE_MASK;
        }
        if (cursor == null) {
            cursor = request;
        }
    }

    /** Moves the cursor by one packet or one local request, and returns whether it could. */
    boolean step() {
        Request request = cursor;
        if (request != null && mayStart(request) && (request.isLocal() ? execute(request) : transmit(request))) {
            return true;
        }
        if (request != null && request.fault != null) {
            if (request == queue.oldest()) {
                owner.failOldestSend(request.fault);
                return false;
            }
            ackNeeded = true;
        }
        if (ackNeeded && inFlight > 0 && !ackComing) {
            Header ask = owner.channel.outgoing.reset(Header.ACK);
            ask.flags = Header.ACK_WANTED;
            ackComing = connection.send(ask);
        }
        ackNeeded &= inFlight > 0 && !ackComing;
        return false;
    }

    boolean hasWork() {
        return cursor != null || ackNeeded;
    }

    /** Acknowledgements count from the start of a link. */
    void onPeerReady() {
        acknowledged = 0;
        if (pace == Pace.CALLING) {
            stop();
            pace = Pace.FLOWING;
        }
    }

    void onPeerLeft() {
        if (queue.oldest() != null && pace != Pace.CALLING) {
            await(Pace.IGNORED, Limits.retryBudgetNanos(owner.settings));
        }
    }

    /** Returns false if the peer acknowledges what it cannot have finished. */
    boolean onAcknowledged(int count) {
        for (int fresh = (count - acknowledged) & Header.SEQUENCE_MASK; fresh > 0; fresh--) {
            if (fresh > inFlight || Request.fetches(oldest().opcode)) {
                return false;
            }
            finishOldest();
        }
        return true;
    }

    /** Returns whether the oldest request awaits such a response. */
    boolean expectsResponse(int bytes) {
        return inFlight > 0 && Request.fetches(oldest().opcode) && bytes <= oldest().length() - responseBytes;
    }

    /** Returns false if the refusal makes no sense. */
    boolean onRefused(int status, int rnrTimer) {
        if (inFlight == 0 && cursorBytes == 0) {
            return false;
        }
        if (status == Status.RNR_RETRY_EXCEEDED.ordinal()) {
            if (Request.fetches(oldest().opcode)) {
                return false;
            }
            backOff(rnrTimer & 31);
        } else if (status == Status.RETRY_EXCEEDED.ordinal()) {
            await(Pace.IGNORED, Limits.retryBudgetNanos(owner.settings));
        } else if (status >= Status.REMOTE_INVALID_REQUEST.ordinal() && status <= Status.REMOTE_OPERATION.ordinal()) {
            owner.failOldestSend(Status.values()[status]);
        } else {
            return false;
        }
        return true;
    }

    void onTimer() {
        if (pace == Pace.BACKING_OFF) {
            pace = Pace.PROBING;
            connection.transmit();
        } else if (queue.oldest() != null) {
            owner.failOldestSend(Status.RETRY_EXCEEDED);
        }
    }

    void stop() {
        owner.channel.timers.cancel(this);
    }

    @Override
    public boolean locate(Span target) {
        return oldest().local.locate(owner.domain, responseBytes, Access.LOCAL_WRITE, target);
    }

    @Override
    public void advance(int bytes) {
        responseBytes += bytes;
    }

    @Override
    public void onFault() {
        owner.failOldestSend(Status.LOCAL_PROTECTION);
    }

    @Override
    public void onPacketEnd() {
        if (responseBytes == oldest().length()) {
            responseBytes = 0;
            fetchesInFlight--;
            finishOldest();
        }
    }

    private boolean mayStart(Request request) {
        boolean paced = switch (pace) {
            case FLOWING, CALLING -> true;
            case PROBING -> inFlight == 0;
            case BACKING_OFF, IGNORED -> false;
        };
        return paced
                && request.fault == null
                && !(request.has(SendBatch.FENCE) && fetchesInFlight > 0)
                && !(Request.fetches(request.opcode) && fetchesInFlight >= connection.peerReadDepth());
    }

    private boolean execute(Request request) {
        if (!request.executed) {
            if (request.opcode == Opcode.BIND_WINDOW) {
                SoftWindow window = request.window;
                if (window == null || request.region == null || !window.bind(owner, request.region, request)) {
                    return fault(request, Status.WINDOW_BIND);
                }
            } else if (!(owner.domain.device.keys.find(request.key) instanceof SoftWindow window)
                    || !window.invalidate(owner, request.key)) {
                return fault(request, Status.LOCAL_QP_OPERATION);
            }
            request.executed = true;
        }
        ackNeeded |= request.has(SendBatch.SIGNALLED);
        cursor = request.next;
        endLocalRequests();
        return true;
    }

    private boolean transmit(Request request) {
        boolean fetches = Request.fetches(request.opcode);
        // The target of a fetch is checked only when the response comes, as on a card.
        boolean reachable = cursorBytes > 0
                || fetches
                || request.has(SendBatch.INLINE)
                || request.local.isReachable(owner.domain, 0, span);
        if (!reachable || !request.locatePayload(owner.domain, cursorBytes, span)) {
            return fault(request, Status.LOCAL_PROTECTION);
        }
        if (!connection.isEstablished()) {
            if (connection.isLost()) {
                return fault(request, Status.RETRY_EXCEEDED);
            }
            await(Pace.CALLING, Limits.retryBudgetNanos(owner.settings));
            return false;
        }
        int bytes = Math.min(span.length, connection.maxPayload());
        boolean last = cursorBytes + bytes == request.payloadBytes();
        boolean wantsAck = last && !fetches && (request.has(SendBatch.SIGNALLED) || pace == Pace.PROBING);
        Header header = owner.channel.outgoing.reset(request.opcode.ordinal());
        header.psn = request.psn;
        header.flags = (cursorBytes == 0 ? Header.FIRST : 0) | (wantsAck ? Header.ACK_WANTED : 0);
        header.length = bytes;
        header.total = request.length();
        header.key = request.key;
        header.immediate = request.immediate;
        header.address = request.remoteAddress;
        try {
            if (!connection.send(header, span.memory, span.offset)) {
                return false;
            }
        } catch (IllegalStateException arenaClosed) {
            return fault(request, Status.LOCAL_PROTECTION);
        }
        cursorBytes += bytes;
        if (last) {
            cursor = request.next;
            cursorBytes = 0;
            inFlight++;
            fetchesInFlight += fetches ? 1 : 0;
            ackComing = wantsAck || fetches;
        }
        return true;
    }

    private static boolean fault(Request request, Status status) {
        request.fault = status;
        return false;
    }

    private void backOff(int rnrTimer) {
        int allowed = owner.settings.rnrRetry();
        if (allowed != Limits.UNLIMITED && refusals++ == allowed) {
            owner.failOldestSend(Status.RNR_RETRY_EXCEEDED);
            return;
        }
        cursor = queue.oldest();
        cursorBytes = 0;
        inFlight = 0;
        fetchesInFlight = 0;
        await(Pace.BACKING_OFF, Limits.rnrDelayNanos(rnrTimer));
    }

    private void await(Pace waiting, long nanos) {
        if (pace != waiting) {
            pace = waiting;
            owner.channel.timers.start(this, nanos);
        }
    }

    private void finishOldest() {
        acknowledged++;
        inFlight--;
        refusals = 0;
        if (pace == Pace.PROBING) {
            pace = Pace.FLOWING;
        }
        queue.endOldest(Status.SUCCESS);
        endLocalRequests();
    }

    private void endLocalRequests() {
        while (queue.oldest() != cursor && oldest().isLocal()) {
            queue.endOldest(Status.SUCCESS);
        }
    }

    private Request oldest() {
        return Objects.requireNonNull(queue.oldest());
    }
}
