package io.reverbs.engine.internal.control;

import static io.reverbs.engine.internal.ProtocolViolation.require;

import io.reverbs.engine.Authenticator;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.internal.PeerText;
import io.reverbs.engine.internal.ProtocolViolation;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePairAddress;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Control messages as bytes. Each starts with the protocol version, its kind and its sender. That, the attempt of a
 * hello and the whole of a refusal stay the same in every version, so that any two can say why they do not get on.
 */
public final class ControlCodec {
    public static final int VERSION = 1;
    public static final int MAX_BYTES = 16 * 1024;

    private static final int HELLO = 1;
    private static final int REFUSAL = 2;
    private static final int CHALLENGE = 3;
    private static final int PROOF = 4;
    private static final int ACCEPT = 5;
    private static final int LANE_STATE = 6;
    private static final int CLOSED = 7;

    private ControlCodec() {}

    public static byte[] encode(Control message) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(160);
        try {
            write(new DataOutputStream(bytes), message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Throws {@link ProtocolViolation}, whatever is wrong with the bytes. */
    public static Control decode(byte[] bytes) {
        require(bytes.length <= MAX_BYTES, "a control message is too long");
        try {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
            Control message = read(in, true);
            require(message instanceof Control.ForeignHello || in.available() == 0, "a control message runs on");
            return message;
        } catch (IOException | IllegalArgumentException e) {
            throw new ProtocolViolation("a control message is malformed: " + PeerText.clean(e.toString()));
        }
    }

    private static void write(DataOutputStream out, Control message) throws IOException {
        out.writeShort(message instanceof Control.ForeignHello foreign ? foreign.version() : VERSION);
        out.writeUTF(message.from().system());
        out.writeUTF(message.from().name());
        switch (message) {
            case Control.ForeignHello hello -> writeKind(out, HELLO, hello.attempt());
            case Control.Hello hello -> {
                writeKind(out, HELLO, hello.attempt(), hello.incarnation());
                out.writeUTF(hello.terms().deploymentId());
                out.writeLong(hello.terms().epoch());
                out.writeLong(hello.terms().settingsDigest());
                out.writeUTF(hello.terms().provider());
                out.writeUTF(hello.terms().pairing());
                out.writeUTF(hello.service());
                out.writeUTF(hello.principal());
                out.writeByte(hello.lanes());
                out.writeBoolean(hello.shareable());
            }
            case Control.Refusal refusal -> {
                writeKind(out, REFUSAL, refusal.attempt());
                writeReason(out, refusal.reason(), refusal.detail());
            }
            case Control.Challenge challenge -> {
                writeKind(out, CHALLENGE, challenge.attempt(), challenge.incarnation(), challenge.issued());
                writeBytes(out, challenge.cookie());
            }
            case Control.Proof proof -> {
                writeKind(out, PROOF);
                write(out, proof.hello());
                write(out, proof.challenge());
                writeBytes(out, proof.proof());
            }
            case Control.Accept accept -> {
                writeKind(out, ACCEPT, accept.attempt(), accept.incarnation(), accept.acceptance());
                writeBytes(out, accept.proof());
            }
            case Control.LaneState state -> {
                writeKind(out, LANE_STATE, state.key().attempt(), state.key().acceptance(), state.toIncarnation());
                out.writeByte(state.lane());
                out.writeInt(state.generation());
                out.writeByte(state.stage().ordinal());
                writeQueuePair(out, state.queuePair());
                out.writeLong(state.received());
                out.writeByte(state.cause().ordinal());
            }
            case Control.Closed closed -> {
                writeKind(out, CLOSED, closed.key().attempt(), closed.key().acceptance());
                writeReason(out, closed.reason(), closed.detail());
            }
        }
    }

    private static Control read(DataInputStream in, boolean outermost) throws IOException {
        int version = in.readUnsignedShort();
        EngineAddress from = new EngineAddress(in.readUTF(), in.readUTF());
        int kind = in.readUnsignedByte();
        if (version != VERSION && kind == HELLO) {
            return new Control.ForeignHello(from, in.readLong(), version);
        }
        require(version == VERSION || kind == REFUSAL, "a control message is of another protocol version");
        return switch (kind) {
            case HELLO ->
                new Control.Hello(
                        from,
                        in.readLong(),
                        in.readLong(),
                        new Terms(readText(in), in.readLong(), in.readLong(), readText(in), readText(in)),
                        readText(in),
                        readText(in),
                        in.readUnsignedByte(),
                        in.readBoolean());
            case REFUSAL -> new Control.Refusal(from, in.readLong(), readEnum(in, CloseReason.values()), readText(in));
            case CHALLENGE -> new Control.Challenge(from, in.readLong(), in.readLong(), in.readLong(), readBytes(in));
            case PROOF -> {
                if (outermost
                        && read(in, false) instanceof Control.Hello hello
                        && read(in, false) instanceof Control.Challenge challenge) {
                    yield new Control.Proof(hello, challenge, readBytes(in));
                }
                throw new ProtocolViolation("a proof must hold a hello and a challenge");
            }
            case ACCEPT -> new Control.Accept(from, in.readLong(), in.readLong(), in.readLong(), readBytes(in));
            case LANE_STATE ->
                new Control.LaneState(
                        from,
                        new SessionKey(in.readLong(), in.readLong()),
                        in.readLong(),
                        in.readUnsignedByte(),
                        in.readInt(),
                        readEnum(in, Control.Stage.values()),
                        readQueuePair(in),
                        in.readLong(),
                        readEnum(in, ErrorClass.values()));
            case CLOSED ->
                new Control.Closed(
                        from,
                        new SessionKey(in.readLong(), in.readLong()),
                        readEnum(in, CloseReason.values()),
                        readText(in));
            default -> throw new ProtocolViolation("a control message is of the unknown kind " + kind);
        };
    }

    private static void writeKind(DataOutputStream out, int kind, long... fields) throws IOException {
        out.writeByte(kind);
        for (long field : fields) {
            out.writeLong(field);
        }
    }

    private static void writeReason(DataOutputStream out, CloseReason reason, String detail) throws IOException {
        out.writeByte(reason.ordinal());
        out.writeUTF(PeerText.clean(detail));
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeShort(bytes.length);
        out.write(bytes);
    }

    private static void writeQueuePair(DataOutputStream out, @Nullable QueuePairAddress address) throws IOException {
        out.writeBoolean(address != null);
        if (address != null) {
            out.write(address.path().gid().toBytes());
            out.writeShort(address.path().lid());
            out.writeInt(address.path().mtu());
            out.writeInt(address.number());
            out.writeInt(address.psn());
            out.writeInt(address.readDepth());
            out.writeLong(address.token());
        }
    }

    private static @Nullable QueuePairAddress readQueuePair(DataInputStream in) throws IOException {
        if (!in.readBoolean()) {
            return null;
        }
        Path path = new Path(new Gid(in.readLong(), in.readLong()), in.readUnsignedShort(), in.readInt());
        QueuePairAddress address = new QueuePairAddress(path, in.readInt(), in.readInt(), in.readInt(), in.readLong());
        require(
                path.mtu() > 0 && address.readDepth() >= 0 && address.psn() >>> 24 == 0,
                "a queue pair's address is out of range");
        return address;
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        int length = in.readUnsignedShort();
        require(length <= Authenticator.MAX_PROOF_BYTES, "a proof is too long");
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    private static String readText(DataInputStream in) throws IOException {
        return PeerText.clean(in.readUTF());
    }

    private static <E> E readEnum(DataInputStream in, E[] values) throws IOException {
        int ordinal = in.readUnsignedByte();
        require(ordinal < values.length, "a control message holds an unknown constant");
        return values[ordinal];
    }
}
