package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.ProtocolViolation.require;

import io.reverbs.verbs.internal.RawMemory;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of the stream of frames. It presents them in order, in place when it can, and otherwise holds a
 * copy; what it holds shuts the peer's window by as much.
 */
final class Inbox {
    private static final int EARLY_BYTES = 4096;
    private static final int KEPT_ASSEMBLY = 1 << 20;

    private final SessionMachine session;
    private final MessageView view;
    private final int window;
    private final int maxMessageSize;
    private final Backlog backlog = new Backlog();
    private final Pulls pulls;
    private long received;
    private long promptUpTo;
    private long toldAcknowledged;
    private long toldLimit;
    private boolean paused;

    private byte @Nullable [] assembly;
    private int assembled;
    private int assembling;

    Inbox(SessionMachine session) {
        this.session = session;
        this.view = session.loop.view;
        this.window = session.settings.window();
        this.maxMessageSize = session.settings.maxMessageSize();
        this.pulls = new Pulls(session);
        this.toldLimit = window;
    }

    long received() {
        return received;
    }

    boolean isEmpty() {
        return backlog.isEmpty();
    }

    boolean isPaused() {
        return paused;
    }

    void setPaused(boolean value) {
        paused = value;
    }

    /** Takes the frames of a packet that starts at {@link #received}. */
    void receive(long address, int length) {
        require(received + length <= limit(), "a packet overruns the window");
        long end = address + length;
        // Where posts are cheap, the peer can start on the first answers while the rest are being made.
        long transmitAt =
                length > EARLY_BYTES / 2 && session.lanes[0].queue.postsCheaply() ? EARLY_BYTES : Long.MAX_VALUE;
        for (long frame = address; frame < end; ) {
            require(end - frame >= Wire.FRAME_BYTES, "a packet ends inside a frame's header");
            int header = RawMemory.getInt(frame);
            long body = frame + Wire.FRAME_BYTES;
            int size = header >>> Wire.LENGTH_SHIFT;
            require(size <= end - body, "a frame runs past its packet");
            take(header, body, size);
            received += Wire.FRAME_BYTES + size;
            if ((header & Wire.PROMPT) != 0) {
                promptUpTo = received;
            }
            frame = body + size;
            if (session.outbox.unsent() >= transmitAt) {
                session.lanes[0].transmit();
                transmitAt = session.outbox.unsent() + EARLY_BYTES;
            }
        }
    }

    /** Presents what has become ready, and reads more. */
    void advance() {
        if (!backlog.isEmpty()) {
            while (present(paused ? backlog.oldestPassing() : backlog.oldest())) {}
            pulls.advance(paused ? backlog.oldestPassing() : null);
        }
    }

    /** Whether the peer should hear from us even if no data is going its way. */
    boolean owesAcknowledgement() {
        return (toldAcknowledged < promptUpTo && acknowledged() > toldAcknowledged)
                || limit() - toldLimit >= window / 4;
    }

    void writeAcknowledgement(long packet) {
        toldAcknowledged = acknowledged();
        toldLimit = limit();
        RawMemory.putLong(packet + Wire.ACKNOWLEDGED, toldAcknowledged);
        RawMemory.putLong(packet + Wire.LIMIT, toldLimit);
    }

    void trim() {
        if (assembling == 0) {
            assembly = null;
        }
    }

    /** Presents all that was acknowledged, paused or not, since its sender may have been told that it arrived. */
    void close() {
        pulls.close();
        while (present(backlog.oldest())) {}
        backlog.release();
        assembly = null;
    }

    /** A message that is still being read is not ours yet, nor is anything after it. */
    private long acknowledged() {
        return pulls.firstIncomplete(received);
    }

    private long limit() {
        Held first = backlog.oldest();
        return (first == null ? received : first.position) + window;
    }

    private void take(int header, long body, int size) {
        int type = header & Wire.TYPE_MASK;
        int idBytes = Wire.hasId(type) ? Long.BYTES : 0;
        require(size >= idBytes, "a frame is too short for its request's id");
        long id = idBytes == 0 ? 0 : RawMemory.getLong(body);
        if (type <= Wire.REPLY && (header & Wire.PULL) == 0 && assembling == 0 && mayPresent(type)) {
            view.show(body + idBytes, size - idBytes);
            session.presenter.present(type, id, view);
        } else {
            takeSlowly(header, id, body + idBytes, size - idBytes);
        }
    }

    private void takeSlowly(int header, long id, long body, int size) {
        int type = header & Wire.TYPE_MASK;
        require(type <= Wire.BUSY, "a frame is of an unknown type");
        if (type == Wire.VOID) {
            assembling = 0;
        } else if (type == Wire.PART) {
            takePart(body, size);
        } else if ((header & Wire.PULL) != 0) {
            require(type <= Wire.REPLY && size == Wire.PULL_BYTES && assembling == 0, "a pull is malformed");
            Held held = new Held(type, id, received, checked(RawMemory.getLong(body + 8)), RawMemory.getLong(body));
            require(held.grant != 0, "a pull names no grant");
            backlog.add(held);
            pulls.add(held);
        } else if (assembling > 0) {
            byte[] whole = assemble(body, size);
            require(assembled == assembling, "a message is shorter than its parts said");
            assembling = 0;
            if (mayPresent(type)) {
                view.show(whole, assembled);
                session.presenter.present(type, id, view);
                assembly = view.isArrayTaken() || whole.length > KEPT_ASSEMBLY ? null : whole;
            } else {
                assembly = null;
                backlog.add(new Held(
                        type, id, received, whole.length == assembled ? whole : Arrays.copyOf(whole, assembled)));
            }
        } else {
            view.show(body, size);
            if (mayPresent(type)) {
                session.presenter.present(type, id, view);
            } else {
                backlog.add(new Held(type, id, received, view.toByteArray()));
                view.hide();
            }
        }
    }

    private void takePart(long body, int size) {
        require(size >= Integer.BYTES, "a part is too short");
        int total = checked(RawMemory.getInt(body));
        if (assembling == 0) {
            assembling = total;
            assembled = 0;
        }
        require(total == assembling, "the parts of a message disagree on its length");
        assemble(body + Integer.BYTES, size - Integer.BYTES);
    }

    private byte[] assemble(long piece, int size) {
        require(size <= assembling - assembled, "a message is longer than its parts said");
        if (assembly == null || assembly.length < assembling) {
            assembly = new byte[assembling];
        }
        RawMemory.read(piece, assembly, assembled, size);
        assembled += size;
        return assembly;
    }

    private int checked(long messageLength) {
        require(messageLength > 0 && messageLength <= maxMessageSize, "a message exceeds max-message-size");
        return (int) messageLength;
    }

    private boolean mayPresent(int type) {
        return paused ? Backlog.passesPause(type) && backlog.oldestPassing() == null : backlog.isEmpty();
    }

    private boolean present(@Nullable Held held) {
        if (held == null || !held.complete) {
            return false;
        }
        backlog.remove(held);
        if (held.bytes != null) {
            view.show(held.bytes, held.length);
        } else if (held.lease != null) {
            view.show(held.lease);
        }
        try {
            session.presenter.present(held.type, held.id, view);
        } finally {
            pulls.presented(held);
        }
        return true;
    }
}
