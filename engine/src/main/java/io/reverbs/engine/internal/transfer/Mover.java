package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.TransferException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server's one-sided accesses for one transfer: chunk after chunk between its ring and the client's. A chunk moves
 * when the client has asked for it, and the ring that it goes to has room.
 */
final class Mover implements OperationListener {
    /** Hears from a mover, on its loop. */
    interface Listener {
        /** In order. The request is now the listener's to answer. */
        void onMoved(long requestId, Piece piece);

        void onMoveFailed(TransferException failure);

        /** After {@link #halt}, the last access has ended. */
        void onQuiet();
    }

    private static final class Move {
        final long number;
        final Piece piece;
        boolean done;

        Move(long number, Piece piece) {
            this.number = number;
            this.piece = piece;
        }
    }

    private final LoopSession session;
    private final Direction direction;
    private final Layout layout;
    private final RemoteAddress theirs;
    private final Duration timeout;
    private final Listener listener;
    /** The client's requests that are unanswered. The first belong to {@link #moves}. */
    private final ArrayDeque<Long> requests = new ArrayDeque<>();

    private final ArrayDeque<Piece> waiting = new ArrayDeque<>();
    private final ArrayDeque<Move> moves = new ArrayDeque<>();
    private @Nullable Buffer ours;
    private long started;
    private long freed;
    private int accesses;
    private boolean halted;

    Mover(LoopSession session, Admitted transfer, RemoteAddress theirs, Duration timeout, Listener listener) {
        this.session = session;
        this.direction = transfer.request.direction();
        this.layout = transfer.layout;
        this.theirs = theirs;
        this.timeout = timeout;
        this.listener = listener;
    }

    void start(Buffer ring) {
        ours = ring;
        advance();
    }

    /** Returns false if the client has asked for more chunks than its ring holds. */
    boolean ask(long requestId) {
        if (requests.size() >= layout.chunks()) {
            return false;
        }
        requests.add(requestId);
        advance();
        return true;
    }

    /** The next chunk is in the ring that it leaves. */
    void offer(Piece piece) {
        waiting.add(piece);
        advance();
    }

    /** The oldest chunk has left the server's ring. */
    void free() {
        freed++;
        advance();
    }

    /** Starts no more accesses. Returns whether none is under way; otherwise {@link Listener#onQuiet} follows. */
    boolean halt() {
        halted = true;
        return accesses == 0;
    }

    List<Long> unanswered() {
        return List.copyOf(requests);
    }

    @Override
    public void onDone(long number, long value) {
        if (isAwaited()) {
            for (Move move : moves) {
                move.done |= move.number == number;
            }
            report();
        }
    }

    @Override
    public void onFailure(long number, OperationException failure) {
        if (isAwaited()) {
            listener.onMoveFailed(Failures.ofEngine(failure));
        }
    }

    private boolean isAwaited() {
        if (--accesses == 0 && halted) {
            listener.onQuiet();
        }
        return !halted;
    }

    private void advance() {
        while (ours != null
                && !halted
                && !waiting.isEmpty()
                && requests.size() > moves.size()
                && started - freed < layout.chunks()) {
            Move move = new Move(started++, waiting.remove());
            moves.add(move);
            try {
                move.done = move.piece.length() == 0;
                if (!move.done) {
                    post(ours, move);
                }
            } catch (RuntimeException refusal) {
                listener.onMoveFailed(Failures.ofEngine(refusal));
            }
        }
        report();
    }

    private void post(Buffer ring, Move move) {
        if (move.piece.length() > layout.chunkSize()) {
            throw Failures.violation("a chunk is too long");
        }
        long offset = layout.offset(move.number);
        BufferSlice local = ring.slice(offset, move.piece.length());
        boolean taken = direction == Direction.PUT
                ? session.read(theirs.plus(offset), local, timeout, this, move.number)
                : session.write(local, theirs.plus(offset), timeout, this, move.number);
        if (!taken) {
            throw Failures.noRoom();
        }
        accesses++;
    }

    private void report() {
        while (!halted && !moves.isEmpty() && moves.getFirst().done) {
            listener.onMoved(requests.remove(), moves.remove().piece);
        }
    }
}
