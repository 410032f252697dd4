package io.reverbs.engine.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.internal.PeerText;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferOutcome;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** Frames as bytes: the mark, a type, then the fields in order, big-endian. Text and bytes follow their count. */
final class FrameCodec {
    /** Tells transfers from a service's own requests. Its last byte is the protocol's version. */
    private static final long MARK = 0x89_52_56_42_58_46_52_01L;
    /** For all of a frame but its key, its detail and its bytes. */
    private static final int FIXED_BYTES = 128;

    private static final int MAX_CHAR_BYTES = 3;

    /** The ordinals are on the wire. */
    private enum Type {
        PREPARE,
        READY,
        PUSH,
        PULL,
        FINISH,
        CANCEL,
        PREPARED,
        TAKEN,
        FILLED,
        IGNORED,
        COMPLETED,
        FAILED
    }

    private static final List<Type> TYPES = List.of(Type.values());
    private static final List<Direction> DIRECTIONS = List.of(Direction.values());
    private static final List<TransferOutcome> OUTCOMES = List.of(TransferOutcome.values());

    private final ByteBuffer bytes;

    private FrameCodec(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    static boolean isFrame(Message message) {
        return message.length() >= Long.BYTES && Long.reverseBytes(message.getLong(0)) == MARK;
    }

    static Payload encode(Frame frame) {
        int variable = switch (frame) {
            case Frame.Prepare prepare ->
                MAX_CHAR_BYTES * prepare.order().key().length()
                        + (prepare.object() == null ? 0 : prepare.object().bytes().length);
            case Frame.Completed completed -> completed.result().length;
            case Frame.Finish _, Frame.Failed _ -> MAX_CHAR_BYTES * PeerText.MAX_LENGTH;
            default -> 0;
        };
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + variable).putLong(MARK);
        new FrameCodec(bytes).write(frame);
        return Payload.of(bytes.array(), 0, bytes.position());
    }

    /** @throws TransferException if it is no frame */
    static Frame decode(Message message) {
        if (!isFrame(message)) {
            throw Failures.violation("a message lacks the mark of a transfer");
        }
        ByteBuffer bytes = ByteBuffer.wrap(message.toByteArray()).position(Long.BYTES);
        try {
            Frame frame = new FrameCodec(bytes).read();
            if (bytes.hasRemaining()) {
                throw Failures.violation("a frame is too long");
            }
            return frame;
        } catch (BufferUnderflowException
                | IllegalArgumentException
                | IndexOutOfBoundsException
                | OperationException malformed) {
            throw Failures.violation("a frame is malformed");
        }
    }

    private void write(Frame frame) {
        switch (frame) {
            case Frame.Prepare(long call, var order, var most, boolean atOnce, var object) -> {
                put(Type.PREPARE).putLong(call).put(order.direction()).put(order.key());
                putLong(order.range().offset()).putLong(order.range().length()).putLong(order.length());
                put(most).put(atOnce).put(object != null);
                if (object != null) {
                    put(object.bytes()).putInt(object.crc32c());
                }
            }
            case Frame.Ready(long call, var secret, var layout, var ring) -> {
                put(Type.READY).putLong(call).put(secret).put(layout);
                ring.writeTo(bytes);
            }
            case Frame.Push(long call, var piece) ->
                put(Type.PUSH).putLong(call).put(piece);
            case Frame.Pull(long call) -> put(Type.PULL).putLong(call);
            case Frame.Finish(long call, var outcome, var detail) ->
                put(Type.FINISH).putLong(call).put(outcome).put(PeerText.clean(detail));
            case Frame.Cancel(var secret) -> put(Type.CANCEL).put(secret);
            case Frame.Prepared(var ticket) -> {
                put(Type.PREPARED).put(ticket.id()).put(ticket.secret()).put(ticket.direction());
                putLong(ticket.length()).putInt(ticket.chunkSize()).putInt(ticket.chunks());
            }
            case Frame.Taken _ -> put(Type.TAKEN);
            case Frame.Filled(var piece) -> put(Type.FILLED).put(piece);
            case Frame.Ignored _ -> put(Type.IGNORED);
            case Frame.Completed(var id, int crc32c, var result) ->
                put(Type.COMPLETED).put(id).putInt(crc32c).put(result);
            case Frame.Failed(var outcome, var detail) ->
                put(Type.FAILED).put(outcome).put(PeerText.clean(detail));
        }
    }

    private Frame read() {
        return switch (oneOf(TYPES)) {
            case PREPARE ->
                new Frame.Prepare(
                        bytes.getLong(),
                        new Frame.Order(
                                oneOf(DIRECTIONS),
                                new String(array(), UTF_8),
                                new ByteRange(bytes.getLong(), bytes.getLong()),
                                bytes.getLong()),
                        layout(),
                        flag(),
                        flag() ? new Frame.Inline(array(), bytes.getInt()) : null);
            case READY -> new Frame.Ready(bytes.getLong(), secret(), layout(), RemoteAddress.readFrom(bytes));
            case PUSH -> new Frame.Push(bytes.getLong(), piece());
            case PULL -> new Frame.Pull(bytes.getLong());
            case FINISH -> new Frame.Finish(bytes.getLong(), oneOf(OUTCOMES), text());
            case CANCEL -> new Frame.Cancel(secret());
            case PREPARED ->
                new Frame.Prepared(new Ticket(
                        text(), secret(), oneOf(DIRECTIONS), bytes.getLong(), bytes.getInt(), bytes.getInt()));
            case TAKEN -> Frame.TAKEN;
            case FILLED -> new Frame.Filled(piece());
            case IGNORED -> Frame.IGNORED;
            case COMPLETED -> new Frame.Completed(text(), bytes.getInt(), array());
            case FAILED -> new Frame.Failed(oneOf(OUTCOMES), text());
        };
    }

    @SuppressWarnings("EnumOrdinal")
    private FrameCodec put(Enum<?> value) {
        bytes.put((byte) value.ordinal());
        return this;
    }

    private FrameCodec put(boolean flag) {
        bytes.put((byte) (flag ? 1 : 0));
        return this;
    }

    private FrameCodec putInt(int value) {
        bytes.putInt(value);
        return this;
    }

    private FrameCodec putLong(long value) {
        bytes.putLong(value);
        return this;
    }

    private FrameCodec put(byte[] array) {
        bytes.putInt(array.length).put(array);
        return this;
    }

    private FrameCodec put(String text) {
        return put(text.getBytes(UTF_8));
    }

    private FrameCodec put(UUID secret) {
        return putLong(secret.getMostSignificantBits()).putLong(secret.getLeastSignificantBits());
    }

    private FrameCodec put(Piece piece) {
        return putInt(piece.length()).putInt(piece.crc32c()).put(piece.last());
    }

    private FrameCodec put(Layout layout) {
        return putInt(layout.chunkSize()).putInt(layout.chunks());
    }

    private <T> T oneOf(List<T> values) {
        return values.get(bytes.get());
    }

    private boolean flag() {
        return bytes.get() != 0;
    }

    private byte[] array() {
        int length = bytes.getInt();
        Objects.checkFromIndexSize(0, length, bytes.remaining());
        byte[] array = new byte[length];
        bytes.get(array);
        return array;
    }

    private String text() {
        return PeerText.clean(new String(array(), UTF_8));
    }

    private UUID secret() {
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    private Layout layout() {
        return new Layout(bytes.getInt(), bytes.getInt());
    }

    private Piece piece() {
        return new Piece(bytes.getInt(), bytes.getInt(), flag());
    }
}
