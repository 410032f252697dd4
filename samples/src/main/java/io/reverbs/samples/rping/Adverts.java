package io.reverbs.samples.rping;

import io.reverbs.samples.plain.Station;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The only message of rping: an address, a key and a size, big-endian. From the server it just means "go on". */
final class Adverts {
    record Advert(long address, int key, int size) {
        static final Advert GO_ON = new Advert(0, 0, 0);

        static Advert of(MemoryRegion region) {
            MemorySegment memory = region.memory();
            return new Advert(memory.address(), region.remoteKey(), (int) memory.byteSize());
        }
    }

    /** An id that is free for the caller's own requests. */
    static final long OTHER = 0;

    private static final long SEND = 1;
    private static final long RECEIVE = 2;
    private static final int BYTES = 16;

    private final Station station;
    private final MemoryRegion incoming;
    private final MemoryRegion outgoing;
    private final ReceiveBatch receive;
    private final SendBatch send;

    /** Make it before connecting, so that the first message finds a receive. */
    Adverts(Station station) {
        this.station = station;
        incoming = station.allocate(BYTES, Access.LOCAL_WRITE);
        outgoing = station.allocate(BYTES, 0);
        receive = new ReceiveBatch(1, 1).receive(RECEIVE).scatter(incoming, 0, BYTES);
        send = new SendBatch(1, 1).send(SEND).local(outgoing, 0, BYTES).flag(SendBatch.SIGNALLED);
        station.connection().post(receive);
    }

    void send(Advert advert) {
        outgoing.memory()
                .asByteBuffer()
                .putLong(advert.address)
                .putInt(advert.key)
                .putInt(advert.size);
        station.connection().post(send);
        station.awaitCompletion(SEND);
    }

    Advert receive() {
        int length = station.awaitCompletion(RECEIVE);
        if (length != BYTES) {
            throw new IllegalStateException("the peer is not rping: it sent " + length + " bytes, not " + BYTES);
        }
        ByteBuffer bytes = incoming.memory().asByteBuffer();
        Advert advert = new Advert(bytes.getLong(), bytes.getInt(), bytes.getInt());
        station.connection().post(receive);
        return advert;
    }
}
