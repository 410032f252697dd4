package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A transfer at its client. Its session's loop owns it, but for {@link #result}, {@link #bytes} and {@link #length}.
 *
 * <p>At most one request is open that leads the transfer: its prepare, then its ready. An end that comes from this side
 * waits for that request's answer, after which the server is known to be out of the ring.
 */
public final class ClientRun {
    private enum Phase {
        /** The server knows nothing of this call. */
        LOCAL,
        /** A prepare or a ready is open. */
        ASKING,
        /** The server holds a ticket for this call, and no request is open. */
        PREPARED,
        /** The server is done with this call. */
        ANSWERED,
        ENDED
    }

    private final CompletableFuture<Receipt> result = new CompletableFuture<>();
    private final TransferHost host;
    private final Pump pump;
    private final AtomicLong bytes = new AtomicLong();
    private volatile long length = UNKNOWN_LENGTH;

    @SuppressWarnings("NullAway.Init") // Set on the loop, by the first step.
    private Asker asker;

    @SuppressWarnings("NullAway.Init")
    private Watchdog watchdog;

    private Phase phase = Phase.LOCAL;
    private long call;
    private long since;
    private String id = "";
    private int crc32c;
    private @Nullable Ticket ticket;
    private @Nullable ClientRing ring;
    /** Whether the server has been given all that it needs to commit a PUT. */
    private boolean allSent;

    private byte @Nullable [] committed;
    private @Nullable TransferException failure;

    private ClientRun(TransferHost host, Pump pump) {
        this.host = host;
        this.pump = pump;
    }

    public static ClientRun from(TransferHost host, ObjectSource source) {
        return new ClientRun(host, new Filler(new Errands(host.storage()), source));
    }

    public static ClientRun into(TransferHost host, ObjectSink sink) {
        return new ClientRun(host, new Drainer(new Errands(host.storage()), sink));
    }

    public CompletionStage<Receipt> result() {
        return result;
    }

    public long bytes() {
        return bytes.get();
    }

    public long length() {
        return length;
    }

    /** All the phases, one after another. */
    public void start(LoopSession session, String key, ByteRange range) {
        begin(session);
        if (pump instanceof Filler filler) {
            offLoop(filler::measure, measured -> put(new Frame.Order(Direction.PUT, key, range, measured)));
        } else {
            guard(() -> prepare(new Frame.Order(Direction.GET, key, range, UNKNOWN_LENGTH), null));
        }
    }

    /** The data phase of a ticket. */
    public void start(LoopSession session, Ticket prepared) {
        begin(session);
        ticket = prepared;
        guard(() -> stage(prepared));
    }

    public void cancel() {
        interrupt(Failures.cancelled());
    }

    private void begin(LoopSession session) {
        asker = new Asker(host, session);
        call = host.loop().random().nextLong();
        since = host.loop().now();
        watchdog = new Watchdog(host, session, this::onStalled, () -> interrupt(Failures.closing()));
        watchdog.start();
    }

    private void put(Frame.Order order) {
        length = order.length();
        if (!host.isInline(length) || length > host.layout().chunkSize()) {
            prepare(order, null);
            return;
        }
        byte[] object = new byte[(int) length];
        startPump(Layout.whole(length), Chunks.inline(object), piece -> {
            crc32c = piece.crc32c();
            allSent = true;
            prepare(order, new Frame.Inline(object, piece.crc32c()));
        });
    }

    private void prepare(Frame.Order order, Frame.@Nullable Inline object) {
        lead(new Frame.Prepare(call, order, host.layout(), true, object), answer -> {
            if (answer instanceof Frame.Prepared(var prepared) && object == null) {
                phase = Phase.PREPARED;
                if (failure == null) {
                    stage(prepared);
                }
            } else if (answer instanceof Frame.Completed completed && pump instanceof Drainer drainer) {
                drainInline(drainer, completed);
            } else {
                onLastAnswer(answer);
            }
        });
    }

    private void drainInline(Drainer drainer, Frame.Completed completed) {
        id = completed.id();
        length = completed.result().length;
        startPump(Layout.whole(length), Chunks.inline(completed.result()), this::count);
        drainer.offer(new Frame.Inline(completed.result(), completed.crc32c()).piece());
    }

    private void stage(Ticket prepared) {
        if ((prepared.direction() == Direction.PUT) != (pump instanceof Filler)) {
            ticket = null;
            throw new TransferException(TransferOutcome.REJECTED, "the ticket is for a " + prepared.direction());
        }
        id = prepared.id();
        length = prepared.length();
        Layout layout = host.affordable(new Layout(prepared.chunkSize(), prepared.chunks()).within(host.layout()));
        ClientRing staged = new ClientRing(asker, layout, pump);
        ring = staged;
        staged.open(
                buffer -> guard(() -> ready(prepared, layout, staged.grant(), Chunks.of(buffer, layout, length))),
                this::interrupt);
    }

    private void ready(Ticket prepared, Layout layout, RemoteAddress address, Chunks chunks) {
        lead(new Frame.Ready(call, prepared.secret(), layout, address), this::onLastAnswer);
        switch (pump) {
            case Filler filler -> startPump(layout, chunks, piece -> push(filler, piece));
            case Drainer drainer -> {
                startPump(layout, chunks, piece -> {
                    count(piece);
                    if (!piece.last()) {
                        pull(drainer);
                    }
                });
                IntStream.range(0, layout.chunks()).forEach(_ -> pull(drainer));
            }
        }
    }

    private void push(Filler filler, Piece piece) {
        allSent = piece.last();
        follow(new Frame.Push(call, piece), Frame.Taken.class, _ -> {
            count(piece);
            filler.free();
        });
    }

    private void pull(Drainer drainer) {
        follow(new Frame.Pull(call), Frame.Filled.class, filled -> drainer.offer(filled.piece()));
    }

    private void count(Piece piece) {
        bytes.addAndGet(piece.length());
        crc32c = piece.crc32c();
    }

    private void startPump(Layout layout, Chunks chunks, Consumer<Piece> onChunk) {
        pump.start(new Pump.Course(host.loop(), layout, chunks, length, new Pump.Listener() {
            @Override
            public void onChunk(Piece piece) {
                watchdog.feed();
                onChunk.accept(piece);
            }

            @Override
            public void onCommitted(byte[] value) {
                committed = value;
                settle();
            }

            @Override
            public void onPumpFailed(Throwable cause) {
                fail(Failures.ofClient(cause));
            }
        }));
    }

    /** Opens the request that leads the transfer. */
    private void lead(Frame request, Consumer<Frame> answered) {
        phase = Phase.ASKING;
        asker.ask(
                request,
                LoopSession.NO_TIMEOUT,
                answer -> onLeadEnded(() -> answered.accept(answer)),
                lost -> onLeadEnded(() -> {
                    if (lost.outcome() == Outcome.NOT_EXECUTED) {
                        phase = Phase.PREPARED;
                    }
                    TransferException why = Failures.ofEngine(lost);
                    onVerdict(allSent && lost.outcome() == Outcome.UNKNOWN ? Failures.inDoubt(why) : why);
                }));
    }

    private void onLeadEnded(Runnable step) {
        if (phase != Phase.ENDED) {
            phase = Phase.ANSWERED;
            watchdog.feed();
            guard(step);
            if (failure != null || committed != null) {
                conclude();
            }
        }
    }

    /** A request for one chunk. If the transfer is over at the server, the leading request says why. */
    private <F extends Frame> void follow(Frame request, Class<F> expected, Consumer<F> answered) {
        asker.ask(
                request,
                LoopSession.NO_TIMEOUT,
                answer -> {
                    if (expected.isInstance(answer)) {
                        watchdog.feed();
                        answered.accept(expected.cast(answer));
                    } else if (!(answer instanceof Frame.Ignored)) {
                        interrupt(Asker.failureIn(answer));
                    }
                },
                lost -> interrupt(Failures.ofEngine(lost)));
    }

    private void onLastAnswer(Frame answer) {
        if (answer instanceof Frame.Completed completed && allSent) {
            id = completed.id();
            bytes.addAndGet(ring == null ? length : 0);
            committed = completed.result();
        } else if (committed == null) {
            onVerdict(Asker.failureIn(answer));
        }
    }

    /** The server's word, or its silence. A failure from this side came first, and stands unless the PUT is in doubt. */
    private void onVerdict(TransferException why) {
        if (why.outcome() == TransferOutcome.IN_DOUBT && allSent) {
            failure = why;
        }
        interrupt(why);
    }

    private void onStalled() {
        if (phase == Phase.ASKING && (failure != null || committed != null)) {
            failure = allSent ? Failures.inDoubt(host.stalled()) : failure;
            conclude();
        } else {
            fail(pump.halt() ? host.stalled() : Failures.inDoubt(host.stalled()));
        }
    }

    /** Fails the transfer, unless the commit of a GET has begun. */
    private void interrupt(TransferException why) {
        if (pump.halt()) {
            fail(why);
        }
    }

    private void fail(TransferException why) {
        if (failure == null && committed == null) {
            failure = why;
            pump.halt();
            settle();
        }
    }

    /** This side's part is over: says so to the server, and ends unless there is an answer to wait for. */
    private void settle() {
        if (phase == Phase.ENDED) {
            return;
        }
        if (phase == Phase.ASKING || phase == Phase.PREPARED) {
            asker.tell(
                    failure == null
                            ? new Frame.Finish(call, TransferOutcome.COMPLETED, "")
                            : new Frame.Finish(call, failure.outcome(), failure.detail()));
        } else if (phase == Phase.LOCAL
                && ticket != null
                && requireNonNull(failure).outcome() != TransferOutcome.LIMIT_REACHED) {
            asker.tell(new Frame.Cancel(ticket.secret()));
        }
        if (phase == Phase.ASKING) {
            watchdog.feed();
        } else {
            conclude();
        }
    }

    private void conclude() {
        if (phase == Phase.ENDED) {
            return;
        }
        phase = Phase.ENDED;
        watchdog.stop();
        if (ring != null) {
            ring.close();
        }
        TransferException why = Objects.requireNonNullElseGet(failure, Failures::cancelled);
        Receipt receipt = committed == null
                ? null
                : new Receipt(id, bytes(), crc32c, Duration.ofNanos(host.loop().now() - since), committed);
        Runnable report = receipt == null ? () -> result.completeExceptionally(why) : () -> result.complete(receipt);
        pump.stop(host, id, why, asker.session.isOpen(), () -> host.loop().callBack(report));
    }

    private <T> void offLoop(Supplier<T> work, Consumer<T> next) {
        pump.errands.run(
                () -> completedFuture(work.get()),
                host.loop(),
                value -> {
                    if (failure == null) {
                        next.accept(value);
                    }
                },
                cause -> fail(Failures.ofClient(cause)));
    }

    private void guard(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException refusal) {
            interrupt(Failures.ofEngine(refusal));
        }
    }
}
