package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Link;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One generation of a queue pair, from INIT to ERR or RESET: it gets a link, checks each packet and hands it to the
 * requester or the responder, and lets both take turns to send.
 *
 * <p>The end with the lower address dials. Each end says READY once it can receive, and sends nothing else until it
 * has heard the same. Every packet carries an acknowledgement.
 */
@SuppressWarnings("ReferenceEquality") // Handling a packet may replace the link or the sink, which identity tells.
final class Connection implements Endpoint {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int NOBODY = -1;

    final QueuePairAddress local;
    final Requester requester;
    final Responder responder;

    private final SoftQueuePair owner;
    private final SoftChannel channel;
    private final Header incoming = new Header();

    private @Nullable QueuePairAddress remote;
    private @Nullable Link link;
    /** The queue pair that said READY on this link. */
    private int heardFrom = NOBODY;

    private boolean announced;
    private boolean established;
    private boolean lost;
    private boolean stopped;
    private boolean lingering;
    private boolean ackOwed;
    private boolean ackScheduled;

    // The packet that is arriving.
    private boolean deferred;
    private boolean inPacket;
    private int bytesLeft;
    private @Nullable Sink sink;

    Connection(SoftQueuePair owner, QueuePairAddress local) {
        this.owner = owner;
        this.channel = owner.channel;
        this.local = local;
        this.requester = new Requester(owner, this, local.psn());
        this.responder = new Responder(owner, this);
        channel.port.listen(local.number(), local.token(), this);
    }

    @Nullable
    QueuePairAddress remote() {
        return remote;
    }

    String medium() {
        Link current = link;
        return current == null || !established ? "none" : current.medium();
    }

    boolean isEstablished() {
        return established;
    }

    /** Whether the link was refused or broke. */
    boolean isLost() {
        return lost;
    }

    int peerReadDepth() {
        return remote == null ? 1 : Math.clamp(remote.readDepth(), 1, Limits.READ_DEPTH);
    }

    int maxPayload() {
        return link == null ? Header.MAX_PAYLOAD : link.maxPayload();
    }

    void connect(QueuePairAddress peer, boolean dial) {
        remote = peer;
        responder.expect(peer.psn());
        if (dial) {
            closeLink();
            lost = false;
            link = channel.port.dial(peer, this);
        }
        transmit();
    }

    /** Sends all that the link will take, in one run. */
    void transmit() {
        if (!established) {
            greet();
        }
        boolean moved = true;
        while (moved) {
            moved = !stopped && established && responder.step();
            moved |= !stopped && requester.step();
        }
        if (ackOwed && !ackScheduled && !stopped) {
            send(channel.outgoing.reset(Header.ACK));
        }
        if (link != null) {
            link.flush();
        }
    }

    boolean send(Header header) {
        return send(header, MemorySegment.NULL, 0);
    }

    boolean send(Header header, MemorySegment payload, long offset) {
        header.acknowledged = responder.acknowledged();
        boolean sent = link != null && link.send(header, payload, offset);
        ackOwed &= !sent || responder.hasWork();
        return sent;
    }

    void acknowledgeNow() {
        ackScheduled = false;
        if (ackOwed) {
            transmit();
        }
    }

    void dropPacketFor(Sink refusing) {
        if (sink == refusing) {
            sink = null;
        }
    }

    /** Fails the queue pair but keeps the link, since closing it over unread data could destroy the rejection. */
    void onRejectionSent() {
        lingering = true;
        owner.failUnasked();
    }

    /** From here on no memory is touched. */
    void stop() {
        if (!stopped) {
            stopped = true;
            sink = null;
            requester.stop();
            if (!lingering) {
                sayGoodbye();
            }
        }
    }

    void close() {
        stop();
        closeLink();
        channel.port.stopListening(local.number());
    }

    @Override
    public void onAccepted(Link accepted) {
        if (link != null) {
            onLinkEnded(true);
        }
        link = accepted;
        lost = false;
        if (stopped) {
            sayGoodbye();
            return;
        }
        responder.restart();
        transmit();
    }

    @Override
    public boolean onReadable() {
        Link source = link;
        while (source != null && source == link && (inPacket || beginPacket(source)) && readPayload(source)) {
            endPacket();
        }
        if (!established || requester.hasWork() || responder.hasWork()) {
            transmit();
        }
        return !deferred;
    }

    @Override
    public void onWritable() {
        transmit();
    }

    @Override
    public void onBroken() {
        onLinkEnded(false);
    }

    private void sayGoodbye() {
        if (link != null) {
            send(channel.outgoing.reset(Header.BYE));
            link.flush();
            closeLink();
        }
    }

    private void greet() {
        if (remote == null || link == null || stopped) {
            return;
        }
        if (heardFrom != NOBODY && heardFrom != remote.number()) {
            onLinkEnded(true);
            return;
        }
        if (!announced) {
            Header ready = channel.outgoing.reset(Header.READY);
            ready.key = local.number();
            announced = send(ready);
        }
        if (announced && heardFrom != NOBODY) {
            established = true;
            owner.onEstablished(remote);
            requester.onPeerReady();
        }
    }

    private boolean beginPacket(Link source) {
        if (!deferred && !source.receive(incoming)) {
            return false;
        }
        deferred = false;
        sink = null;
        if (!incoming.hasValidLength() || !(stopped || dispatch())) {
            LOG.warn("{} sent a malformed packet of kind {} to {}", remote, incoming.kind, local);
            closeLink();
            fail(Status.BAD_RESPONSE);
        }
        bytesLeft = incoming.length;
        inPacket = source == link && !deferred;
        return inPacket;
    }

    /** Returns false if the packet breaks the protocol. */
    private boolean dispatch() {
        int kind = incoming.kind;
        if (kind == Header.READY) {
            boolean expected = heardFrom == NOBODY && incoming.key >= 0;
            heardFrom = incoming.key;
            greet();
            return expected;
        }
        if (established ? !requester.onAcknowledged(incoming.acknowledged) : kind != Header.BYE) {
            return false;
        }
        if (Responder.isRequest(kind)) {
            Responder.Verdict verdict = responder.onRequest(incoming);
            deferred = verdict == Responder.Verdict.DEFER;
            sink = verdict == Responder.Verdict.TAKE ? responder : null;
            return verdict != Responder.Verdict.MALFORMED;
        }
        return switch (kind) {
            case Header.ACK -> true;
            case Header.RESPONSE -> {
                sink = requester;
                yield requester.expectsResponse(incoming.length);
            }
            case Header.NAK -> requester.onRefused(incoming.key, incoming.immediate);
            case Header.BYE -> {
                onLinkEnded(true);
                yield true;
            }
            default -> false;
        };
    }

    /** Returns whether the whole payload has come. */
    private boolean readPayload(Link source) {
        while (bytesLeft > 0 && source == link) {
            Sink target = sink;
            int bytes = target == null ? source.skip(bytesLeft) : readInto(target, source);
            if (bytes == 0 && target == sink) {
                return false;
            }
            bytesLeft -= bytes;
        }
        return source == link;
    }

    private int readInto(Sink target, Link source) {
        Span span = channel.span;
        if (target.locate(span)) {
            try {
                int bytes = source.read(span.memory, span.offset, Math.min(span.length, bytesLeft));
                target.advance(bytes);
                return bytes;
            } catch (IllegalStateException arenaClosed) {
                LOG.debug("Registered memory was freed under {}", local, arenaClosed);
            }
        }
        sink = null;
        target.onFault();
        return 0;
    }

    private void endPacket() {
        inPacket = false;
        if (sink != null) {
            sink.onPacketEnd();
        }
        // The acknowledgement waits for the next pass, in the hope of riding on a reply.
        if (incoming.has(Header.ACK_WANTED) && established) {
            ackOwed = true;
            if (!ackScheduled) {
                ackScheduled = true;
                channel.acknowledgeLater(this);
            }
        }
    }

    /**
     * A peer that left in order is merely silent, as on a card: only the timers notice. A link that is refused fails
     * the work that needs it at once, and one that dies means a dead process or network, which even an idle queue pair
     * reports.
     */
    private void onLinkEnded(boolean orderly) {
        boolean died = established && !orderly;
        closeLink();
        lost = !orderly;
        if (died || responder.isBusy() || (lost && owner.sends.oldest() != null)) {
            fail(Status.RETRY_EXCEEDED);
        } else if (!stopped) {
            requester.onPeerLeft();
        }
    }

    private void fail(Status status) {
        if (stopped) {
            return;
        }
        if (owner.sends.oldest() == null) {
            owner.failUnasked();
        } else {
            owner.failOldestSend(status);
        }
    }

    private void closeLink() {
        if (link != null) {
            link.close();
            link = null;
        }
        heardFrom = NOBODY;
        announced = established = ackOwed = deferred = inPacket = false;
    }
}
