package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.ProtocolViolation.require;

import io.reverbs.engine.Counter;
import io.reverbs.engine.internal.loop.Blocks;
import io.reverbs.engine.internal.loop.PacketMemory;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.internal.RawMemory;

/** Builds one lane's packets: of frames, of key notes, or empty. On the first lane each carries an acknowledgement. */
final class Transmitter {
    private static final int NOTE_LONGS = Wire.NOTE_BYTES / Long.BYTES;
    /** A key and a revocation for every grant, and as many questions as there can be operations. */
    private static final int MAX_NOTES = 2 * Wire.MAX_GRANTS + (1 << 21);

    private final SessionMachine session;
    private final SendQueue queue;
    private final PacketMemory memory;
    private final SendBatch batch;
    private final boolean carriesMessages;
    private final LongQueue notes = new LongQueue();
    private int stamp;
    private boolean heartbeatDue;
    private boolean completionWanted;
    private boolean stalled;

    Transmitter(SessionMachine session, SendQueue queue, boolean carriesMessages) {
        this.session = session;
        this.queue = queue;
        this.memory = session.loop.memory;
        this.batch = session.loop.batch;
        this.carriesMessages = carriesMessages;
    }

    /** A generation starts with no notes, and with a heartbeat that proves the lane. */
    void restart(int newStamp) {
        stamp = newStamp;
        notes.reset();
        heartbeat(true);
    }

    int stamp() {
        return stamp;
    }

    /** A heartbeat that asks for its completion costs the peer's device an answer. */
    void heartbeat(boolean signalled) {
        heartbeatDue = true;
        completionWanted |= signalled;
    }

    void note(long kind, long grant, long address, long length) {
        require(notes.size() < MAX_NOTES * NOTE_LONGS, "the peer asks for keys and does not take the answers");
        notes.add(kind);
        notes.add(grant);
        notes.add(address);
        notes.add(length);
    }

    void sendNotes() {
        while (!notes.isEmpty() && queue.hasRoom()) {
            int count = Math.min(notes.size() / NOTE_LONGS, session.loop.pages.capacity / Wire.NOTE_BYTES);
            long body = begin(Wire.NOTES, count * Wire.NOTE_BYTES);
            if (body == 0) {
                return;
            }
            for (int i = 0; i < count * NOTE_LONGS; i++) {
                RawMemory.putLong(body + (long) i * Long.BYTES, notes.remove());
            }
            queue.close(false);
        }
    }

    void sendFrames(long gate) {
        Outbox outbox = session.outbox;
        int length;
        while ((length = outbox.nextPacket(gate)) > 0 && queue.hasRoom()) {
            long body = begin(Wire.DATA, length);
            if (body == 0) {
                return;
            }
            outbox.transmit(body, length);
            queue.close(false);
        }
        if (length < 0 && !stalled) {
            session.host.add(Counter.CREDIT_STALLS, 1);
        }
        stalled = length < 0;
    }

    /** Sends an empty packet, if a heartbeat is due or an acknowledgement found nothing to ride on. */
    void sendControl(boolean signal) {
        boolean wanted = heartbeatDue || signal || (carriesMessages && session.inbox.owesAcknowledgement());
        if (wanted && queue.hasControlRoom() && begin(Wire.DATA, 0) != 0) {
            queue.close(completionWanted || signal);
            heartbeatDue = false;
            completionWanted = false;
        }
    }

    /** Opens a SEND and returns the address of its body, or 0 if there is no memory for it now. */
    private long begin(int kind, int bodyBytes) {
        int bytes = Wire.HEADER_BYTES + bodyBytes;
        long offset;
        if (queue.fitsInline(bytes)) {
            batch.send(queue.open(null)).flag(SendBatch.INLINE);
            offset = memory.scratch(batch.size() - 1);
        } else {
            Blocks blocks = bytes <= PacketMemory.SMALL_PACKET ? memory.small : memory.full;
            if (!queue.hasBlock(blocks)) {
                return 0;
            }
            batch.send(queue.open(null));
            offset = queue.takeBlock(blocks);
        }
        batch.local(memory.region, offset, bytes);
        long packet = memory.base + offset;
        RawMemory.putInt(packet + Wire.STAMP, stamp);
        RawMemory.putInt(packet + Wire.KIND, kind);
        if (carriesMessages) {
            RawMemory.putLong(packet + Wire.POSITION, session.outbox.sent());
            session.inbox.writeAcknowledgement(packet);
        } else {
            for (int field = Wire.POSITION; field < Wire.HEADER_BYTES; field += Long.BYTES) {
                RawMemory.putLong(packet + field, 0);
            }
        }
        session.host.add(Counter.BYTES_SENT, bytes);
        return packet + Wire.HEADER_BYTES;
    }
}
