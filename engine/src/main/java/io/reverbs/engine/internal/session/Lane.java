package io.reverbs.engine.internal.session;

import io.reverbs.engine.Counter;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.internal.ProtocolViolation;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.internal.RawMemory;

/** One queue pair's share of a session: what it sends and receives. Its {@link Rebuilder} keeps it connected. */
final class Lane {
    /** While the peer is heard, the completion of one heartbeat settles this many before it. */
    private static final int UNSETTLED_BEATS = 3;

    final int index;
    final SessionMachine session;
    final SendQueue queue;
    final Transmitter transmitter;
    final LaneAccesses accesses;
    final Exposures exposures;
    final Rebuilder rebuilder;
    /** It cannot be holding a shared receive older than this one. */
    long newestReceive;
    /** Whether the peer's device has acknowledged a request of this generation. */
    boolean reachedPeer;

    private int silentBeats;
    private boolean accessesFirst;

    Lane(SessionMachine session, int index, LaneDriver driver) {
        this.index = index;
        this.session = session;
        this.queue = new SendQueue(session.loop, refusal -> fail(Fault.local(refusal)));
        this.transmitter = new Transmitter(session, queue, index == 0);
        this.accesses = new LaneAccesses(session, queue, transmitter);
        this.exposures = new Exposures(session, this);
        this.rebuilder = new Rebuilder(session, this, driver);
    }

    boolean isUp() {
        return rebuilder.isUp();
    }

    boolean isClosing() {
        return rebuilder.isClosing();
    }

    void fail(Fault fault) {
        rebuilder.fail(fault);
    }

    /** Posts all that is waiting and has room, as one chain. A window is bound before its key is told. */
    void transmit() {
        if (!isUp()) {
            return;
        }
        exposures.post();
        accessesFirst = !accessesFirst; // Neither messages nor accesses may starve the other of room.
        if (accessesFirst) {
            accesses.postReady();
        }
        // Last before the frames: an access that fails calls its listener, which may start a chain.
        long gate = accesses.postChained();
        transmitter.sendNotes();
        if (index == 0) {
            transmitter.sendFrames(gate);
        }
        accesses.postReady();
        transmitter.sendNotes();
        boolean starved = queue.takeStarved();
        transmitter.sendControl(false);
        queue.flush();
        if (starved && queue.hasUnsignalled()) {
            transmitter.sendControl(true); // Only a completion gives the room back.
            queue.flush();
        }
        if ((queue.takeStarved() || starved) && (queue.isEmpty() || queue.hasUnsignalled())) {
            session.loop.wakeWhenRoomReturns(session);
        }
    }

    /** Silence is counted in beats, not in time, so that a pause of this JVM is not blamed on the peer. */
    void beat(int allowedSilence) {
        if (!isUp()) {
            silentBeats = 0;
        } else if (++silentBeats > allowedSilence) {
            silentBeats = 0;
            fail(Fault.unreachable("no heartbeat within reverbs.session.heartbeat-timeout"));
        } else {
            transmitter.heartbeat(silentBeats > 1 || queue.holdsBlocks() || queue.size() >= UNSETTLED_BEATS);
        }
    }

    void onSendCompletion(long id, Status status) {
        if (!queue.knows(id)) {
            return;
        }
        if (status == Status.SUCCESS) {
            reachedPeer = true;
            rebuilder.onDelivered();
        } else {
            fail(Fault.of(status));
        }
        queue.complete(id, status);
        rebuilder.onCompleted();
        session.wake();
    }

    void onPacket(long packet, int length) {
        if (!rebuilder.isConnected() || length < Wire.HEADER_BYTES) {
            return;
        }
        if (RawMemory.getInt(packet + Wire.STAMP) != transmitter.stamp()) {
            return; // Of an earlier generation, or of another session that had this queue pair's number.
        }
        silentBeats = 0;
        rebuilder.onHeard();
        session.wake();
        session.host.add(Counter.BYTES_RECEIVED, length);
        if (index == 0) {
            if (RawMemory.getLong(packet + Wire.POSITION) != session.inbox.received()) {
                fail(new Fault(ErrorClass.PEER_REJECTED, "a packet is out of sequence", true));
                return;
            }
            session.onAcknowledgement(
                    RawMemory.getLong(packet + Wire.ACKNOWLEDGED), RawMemory.getLong(packet + Wire.LIMIT));
        }
        long body = packet + Wire.HEADER_BYTES;
        int bytes = length - Wire.HEADER_BYTES;
        int kind = RawMemory.getInt(packet + Wire.KIND);
        if (kind == Wire.NOTES && bytes % Wire.NOTE_BYTES == 0) {
            for (long note = body; note < body + bytes; note += Wire.NOTE_BYTES) {
                onNote(note);
            }
        } else if (kind != Wire.DATA || (bytes > 0 && index != 0)) {
            throw new ProtocolViolation("a packet is malformed");
        } else if (bytes > 0) {
            session.host.markBusy();
            session.inbox.receive(body, bytes);
        }
    }

    private void onNote(long note) {
        long kind = RawMemory.getLong(note + Wire.NOTE_KIND);
        long grant = RawMemory.getLong(note + Wire.NOTE_GRANT);
        switch ((int) kind & 0xff) {
            case Wire.ASK -> session.grants.onAsk(this, grant);
            case Wire.REVOKED -> accesses.onKey(grant, null);
            case Wire.KEY ->
                accesses.onKey(
                        grant,
                        new PeerKeys.Key(
                                RawMemory.getLong(note + Wire.NOTE_ADDRESS),
                                Math.max(0, RawMemory.getLong(note + Wire.NOTE_LENGTH)),
                                (int) (kind >>> Wire.NOTE_KEY_SHIFT),
                                (int) kind >>> Wire.NOTE_ACCESS_SHIFT & 0xff,
                                (kind & Wire.NOTE_EXCLUSIVE) != 0));
            default -> throw new ProtocolViolation("a key note is of an unknown kind");
        }
    }
}
