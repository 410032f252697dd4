package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The requests of a client, and the server's answers. A client numbers each of its transfers with a {@code call}. */
@SuppressWarnings("ArrayRecordComponent") // Frames are neither compared nor kept.
sealed interface Frame {
    Frame TAKEN = new Taken();
    Frame IGNORED = new Ignored();

    /** What a client wants moved. */
    record Order(Direction direction, String key, ByteRange range, long length) {
        public Order {
            if (!UTF_8.newEncoder().canEncode(key) || key.getBytes(UTF_8).length > ObjectRequest.MAX_KEY_BYTES) {
                throw new TransferException(
                        TransferOutcome.REJECTED,
                        "a key is at most " + ObjectRequest.MAX_KEY_BYTES + " bytes of well-formed UTF-8");
            }
            if (direction == Direction.PUT && length == UNKNOWN_LENGTH) {
                length = range.length();
            }
            boolean fits = length >= UNKNOWN_LENGTH && length <= Long.MAX_VALUE - range.offset();
            if (!fits
                    || (direction == Direction.PUT && range.length() != ByteRange.TO_END && range.length() != length)) {
                throw new TransferException(TransferOutcome.WRONG_LENGTH, length + " bytes do not fill " + range);
            }
        }
    }

    /** A small object, whole. */
    record Inline(byte[] bytes, int crc32c) {
        Piece piece() {
            return new Piece(bytes.length, crc32c, true);
        }
    }

    /**
     * Answered with {@link Prepared}; or, if the object goes inline, with {@link Completed}.
     *
     * @param atOnce whether a ready follows of itself, so that the ticket has no use if that is refused
     */
    record Prepare(
            long call,
            Order order,
            Layout most,
            boolean atOnce,
            @Nullable Inline object) implements Frame {}

    /**
     * Answered when the transfer has ended, and the server will touch the ring no more.
     *
     * @param layout the ticket's, or less
     */
    record Ready(long call, UUID secret, Layout layout, RemoteAddress ring) implements Frame {}

    /** The next chunk of a PUT is in the ring. Answered with {@link Taken} once it has been read. */
    record Push(long call, Piece piece) implements Frame {}

    /** The ring has room for the next chunk of a GET. Answered with {@link Filled} once it has been written. */
    record Pull(long call) implements Frame {}

    /** The client has committed a GET, or has given its transfer up. */
    record Finish(long call, TransferOutcome outcome, String detail) implements Frame {}

    /** Answered with {@link Taken} when the ticket's transfer has ended. */
    record Cancel(UUID secret) implements Frame {}

    record Prepared(Ticket ticket) implements Frame {}

    record Taken() implements Frame {}

    record Filled(Piece piece) implements Frame {}

    /** Answers what came for a transfer that is over. */
    record Ignored() implements Frame {}

    /** The end of a transfer. {@code result} is the commit's for a PUT, and the object for an inline GET. */
    record Completed(String id, int crc32c, byte[] result) implements Frame {}

    record Failed(TransferOutcome outcome, String detail) implements Frame {
        Failed(TransferException failure) {
            this(failure.outcome(), failure.detail());
        }

        TransferException toException() {
            return outcome == TransferOutcome.COMPLETED
                    ? Failures.violation("a failure says that it completed")
                    : new TransferException(outcome, detail);
        }
    }
}
