package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.ProtocolViolation.require;
import static java.util.Objects.requireNonNull;

import io.reverbs.engine.Payload;
import io.reverbs.engine.internal.Unchanging;
import io.reverbs.engine.internal.session.Pages.Page;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The frames that a session has yet to see acknowledged, by position: {@code acknowledged <= sent <= end}. A completed
 * SEND proves nothing about the peer's session, so only its acknowledgement lets a frame go.
 */
final class Outbox {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int PART_PREFIX = Wire.FRAME_BYTES + Integer.BYTES;
    private static final int LEAST_PART = 64;

    private final Pages pages;
    private @Nullable Page head;
    private @Nullable Page sending;
    private @Nullable Page tail;
    private long acknowledged;
    private long sent;
    private long end;
    private long limit;

    Outbox(Pages pages, int window) {
        this.pages = pages;
        this.limit = window;
    }

    long acknowledged() {
        return acknowledged;
    }

    /** The peer cannot have a frame that starts here or later. */
    long sent() {
        return sent;
    }

    long end() {
        return end;
    }

    long unsent() {
        return end - sent;
    }

    /** Appends a message, cut into parts if it must be, and returns the position of its last frame. */
    long append(int typeAndFlags, long id, Payload payload, int length) {
        int prefix = Wire.FRAME_BYTES + (Wire.hasId(typeAndFlags & Wire.TYPE_MASK) ? Long.BYTES : 0);
        return length <= pages.capacity - prefix
                ? appendFrame(typeAndFlags, prefix, id, payload, 0, length)
                : appendParts(typeAndFlags, prefix, id, payload, length);
    }

    /** Turns a frame into one that the peer skips. A copy of it that is already on the wire is not affected. */
    void withdraw(long frame) {
        for (Page page = head; page != null && frame >= acknowledged; page = page.next) {
            if (frame < page.end()) {
                page.bytes[(int) (frame - page.start)] = Wire.VOID;
                return;
            }
        }
    }

    /** The bytes of the next packet, stopping at {@code gate}; 0 if there are none, and -1 if the window is shut. */
    int nextPacket(long gate) {
        if (sent >= Math.min(end, gate)) {
            return 0;
        }
        Page page = requireNonNull(sending);
        while (sent >= page.end()) {
            page = requireNonNull(page.next);
            sending = page;
        }
        long stop = Math.min(page.end(), gate);
        return stop > limit ? -1 : (int) (stop - sent);
    }

    /** Copies out the packet that {@link #nextPacket} measured. */
    void transmit(long address, int length) {
        Page page = requireNonNull(sending);
        if (page.message == null) {
            RawMemory.write(address, page.bytes, (int) (sent - page.start), length);
        } else {
            RawMemory.write(address, page.bytes, 0, PART_PREFIX);
            page.message.copyTo(
                    page.offsetInMessage, RawMemory.ALL.asSlice(address + PART_PREFIX, length - PART_PREFIX));
        }
        sent += length;
    }

    void acknowledge(long position, long newLimit) {
        require(position <= sent, "an acknowledgement covers bytes that were not sent");
        acknowledged = Math.max(acknowledged, position);
        limit = Math.max(limit, newLimit);
        Page page = head;
        while (page != null && page != sending && page.end() <= acknowledged) {
            head = page.next;
            pages.give(page);
            page = head;
        }
    }

    /** After a rebuild: goes on from what the peer has, so that nothing is lost or sent twice. */
    void resumeAt(long received) {
        require(received >= acknowledged && received <= sent, "the peer resumes at a position it cannot have");
        sent = received;
        sending = head;
    }

    /** Gives the last page back if nothing is waiting in it. */
    void trim() {
        if (acknowledged == end) {
            clear();
        }
    }

    void clear() {
        for (Page page = head; page != null; page = head) {
            head = page.next;
            pages.give(page);
        }
        sending = null;
        tail = null;
    }

    private long appendFrame(int typeAndFlags, int prefix, long id, Payload payload, int from, int count) {
        Page page = room(prefix + count);
        payload.copyTo(from, page.bytes, page.length + prefix, count);
        if (prefix > Wire.FRAME_BYTES) {
            LONG.set(page.bytes, page.length + Wire.FRAME_BYTES, id);
        }
        return commit(page, typeAndFlags, prefix + count);
    }

    private long appendParts(int typeAndFlags, int prefix, long id, Payload payload, int length) {
        int done = 0;
        try {
            while (length - done > pages.capacity - prefix) {
                Page page = payload instanceof Unchanging message
                                && length - done >= pages.capacity
                                && !hasRoom(PART_PREFIX + LEAST_PART)
                        ? viewOf(message, done)
                        : room(PART_PREFIX + LEAST_PART);
                int count = Math.min(length - done, pages.capacity - page.length - PART_PREFIX);
                if (page.message == null) {
                    payload.copyTo(done, page.bytes, page.length + PART_PREFIX, count);
                }
                INT.set(page.bytes, page.length + Wire.FRAME_BYTES, length);
                commit(page, Wire.PART, PART_PREFIX + count);
                done += count;
            }
            return appendFrame(typeAndFlags, prefix, id, payload, done, length - done);
        } catch (RuntimeException | Error failureOfThePayload) {
            commit(room(Wire.FRAME_BYTES), Wire.VOID, Wire.FRAME_BYTES);
            throw failureOfThePayload;
        }
    }

    private long commit(Page page, int typeAndFlags, int bytes) {
        INT.set(page.bytes, page.length, (bytes - Wire.FRAME_BYTES) << Wire.LENGTH_SHIFT | typeAndFlags);
        page.length += bytes;
        end += bytes;
        return end - bytes;
    }

    private boolean hasRoom(int bytes) {
        return tail != null && tail.length + bytes <= pages.capacity;
    }

    private Page room(int bytes) {
        return hasRoom(bytes) ? requireNonNull(tail) : link(pages.take());
    }

    /** A page for a part that fills its packet, and is copied only as that is sent. */
    private Page viewOf(Unchanging message, int offset) {
        Page page = new Page(PART_PREFIX);
        page.message = message;
        page.offsetInMessage = offset;
        return link(page);
    }

    private Page link(Page page) {
        page.start = end;
        page.length = 0;
        if (tail == null) {
            head = page;
            sending = page;
        } else {
            tail.next = page;
        }
        tail = page;
        return page;
    }
}
