package io.reverbs.testkit.simulator;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one end sends, and the model of it: each message arrives at most once, whole, in order and as reported. */
final class Messages {
    private static final int NUMBER_BYTES = Integer.BYTES;

    /** One message. Its first bytes are its number, and the rest follows from its seed. */
    static final class Sent {
        final int number;
        final int length;
        final long seed;
        /** Null for a tell, which is as good as done. */
        Ledger.@Nullable Entry entry;

        Runnable onDelivery = () -> {};
        int replyLength = -1;
        boolean delivered;
        boolean refused;

        Sent(int number, int length, long seed) {
            this.number = number;
            this.length = length;
            this.seed = seed;
        }

        byte[] bytes() {
            return ByteBuffer.wrap(Patterns.of(seed, length)).putInt(number).array();
        }

        byte[] reply() {
            return Patterns.of(~seed, replyLength);
        }

        @Nullable
        Outcome outcome() {
            return refused ? Outcome.NOT_EXECUTED : entry == null ? null : entry.outcome();
        }
    }

    private record Pending(long id, Sent request) {}

    private final Side side;
    private final List<Sent> sent = new ArrayList<>();
    private final List<Pending> pending = new ArrayList<>();
    private int lastDelivered = -1;

    Messages(Side side) {
        this.side = side;
    }

    /** The next message. It must be handed to the session before any other is made. */
    Sent next() {
        sent.add(new Sent(sent.size(), NUMBER_BYTES + anyLength(), side.run.random.nextLong()));
        return sent.getLast();
    }

    void sendAny(LoopSession loop) {
        Duration timeout = side.run.anyTimeout();
        switch (side.run.random.nextInt(3)) {
            case 0 -> tell(loop);
            case 1 -> {
                Sending sending = new Sending("send", timeout);
                sending.start(() -> loop.send(sending.payload, timeout, sending, 0));
                sending.releaseSometimes();
            }
            default -> request(loop, timeout, () -> {}, _ -> {});
        }
    }

    void request(LoopSession loop, Duration timeout, Runnable done, Consumer<OperationException> failed) {
        Sending request = new Sending("request", timeout);
        request.whenDone = done;
        request.whenFailed = failed;
        request.start(() -> loop.request(request.payload, timeout, request, 0));
        request.releaseSometimes();
    }

    /** The peer's handler has been given a message. Returns it, unless it was never sent. */
    @Nullable
    Sent onDelivery(Message message) {
        Run run = side.run;
        byte[] bytes = message.toByteArray();
        int number = bytes.length < NUMBER_BYTES ? -1 : ByteBuffer.wrap(bytes).getInt();
        if (number < 0
                || number >= sent.size()
                || !Arrays.equals(bytes, sent.get(number).bytes())) {
            run.world.violation("a message of " + bytes.length + " bytes that " + side + " never sent arrived");
            return null;
        }
        Sent arrived = sent.get(number);
        run.world.detail(() -> name(arrived) + " arrives");
        run.require(!arrived.delivered, () -> name(arrived) + " arrived twice");
        run.require(number >= lastDelivered, () -> name(arrived) + " arrived out of order");
        lastDelivered = number;
        arrived.delivered = true;
        arrived.onDelivery.run();
        return arrived;
    }

    /** Answers a request of the peer's: now, later, or with a failure. */
    void answer(LoopSession loop, long id, @Nullable Sent request) {
        if (request == null || (!side.isCalm() && side.run.chance(0.02))) {
            loop.fail(id, "declined");
        } else if (!side.isCalm() && side.run.chance(0.2)) {
            pending.add(new Pending(id, request));
        } else {
            reply(loop, id, request);
        }
    }

    void answerPending(LoopSession loop) {
        pending.reversed().forEach(waiting -> reply(loop, waiting.id, waiting.request));
        pending.clear();
    }

    /** @param drained whether this end closed gracefully, which promises that all it sent has arrived */
    void check(boolean drained) {
        for (Sent message : sent) {
            Outcome outcome = message.outcome();
            boolean due = outcome == Outcome.DONE || (outcome == null && (drained || message.number < lastDelivered));
            side.run.require(message.delivered || !due, () -> name(message) + " was lost");
            side.run.require(
                    !message.delivered || outcome != Outcome.NOT_EXECUTED,
                    () -> name(message) + " was reported as not executed, and arrived");
        }
    }

    private void tell(LoopSession loop) {
        Sent message = next();
        List<Buffer> lent = new ArrayList<>(1);
        message.refused = !loop.tell(payload(message.bytes(), lent));
        lent.forEach(Buffer::release);
        if (!message.refused) {
            side.run.ledger.countUnreported();
        }
    }

    private void reply(LoopSession loop, long id, Sent request) {
        request.replyLength = anyLength();
        List<Buffer> lent = new ArrayList<>(1);
        loop.reply(id, payload(request.reply(), lent));
        lent.forEach(Buffer::release);
    }

    /** In a buffer, which the peer may pull from, or on the heap. */
    private Payload payload(byte[] bytes, List<Buffer> leases) {
        Buffer buffer = bytes.length > 0 && side.run.chance(0.3) ? side.lease(bytes.length) : null;
        if (buffer == null) {
            return Payload.of(bytes);
        }
        buffer.put(0, bytes, 0, bytes.length);
        leases.add(buffer);
        return buffer.all();
    }

    private int anyLength() {
        Run run = side.run;
        return run.anyScale(run.chance(0.003) ? 600_000 : run.chance(0.15) ? 40_000 : 1000) - 1;
    }

    private String name(Sent message) {
        return "message " + message.number + " of " + side + (message.entry == null ? "" : " (" + message.entry + ")");
    }

    private final class Sending extends Attempt {
        final Sent message = next();
        final Payload payload;

        Sending(String what, Duration timeout) {
            super(Messages.this.side, what, timeout);
            message.entry = entry;
            payload = payload(message.bytes(), buffers);
        }

        void releaseSometimes() {
            if (run.chance(0.5)) {
                releaseBuffers();
            }
        }

        @Override
        public void onReply(long context, Message reply) {
            run.require(
                    message.replyLength >= 0 && Arrays.equals(reply.toByteArray(), message.reply()),
                    () -> name(message) + " got a reply that was not made for it");
            onDone(context, 0);
        }

        @Override
        void checkDone(long value) {
            // The peer may be holding it back, so only the end of the run can tell.
        }

        @Override
        void checkFailed(OperationException failure) {
            run.require(
                    !message.delivered || failure.outcome() != Outcome.NOT_EXECUTED,
                    () -> name(message) + " had arrived, and was reported as not executed");
        }
    }
}
