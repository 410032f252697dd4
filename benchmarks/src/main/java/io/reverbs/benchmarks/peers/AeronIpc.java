package io.reverbs.benchmarks.peers;

import static io.reverbs.benchmarks.peers.Addresses.ALL;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.FragmentAssembler;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Aeron over shared memory, with one spinning thread in each process. The server's thread also runs the media driver
 * now and then, so that no third thread competes for two cores.
 */
public final class AeronIpc implements Subject {
    private static final int REQUESTS = 1;
    private static final int REPLIES = 2;
    private static final int FRAGMENTS_PER_POLL = 64;
    private static final int LARGEST_MTU = 65_504;
    private static final int LARGEST_MESSAGE = 16 * 1024 * 1024;
    /** Short terms stay in the processor's cache. */
    private static final int SHORTEST_TERM = 2 * 1024 * 1024;

    @Override
    public boolean supports(Trial trial) {
        return Subject.super.supports(trial) && trial.size() <= LARGEST_MESSAGE;
    }

    @Override
    public List<String> serverFlags() {
        return List.of("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");
    }

    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) {
        disableBoundsChecks();
        MediaDriver driver = MediaDriver.launchEmbedded(new MediaDriver.Context()
                .threadingMode(ThreadingMode.INVOKER)
                .ipcMtuLength(LARGEST_MTU)
                .ipcTermBufferLength(Math.max(SHORTEST_TERM, BitUtil.findNextPositivePowerOfTwo(8 * trial.size())))
                .termBufferSparseFile(false)
                .dirDeleteOnShutdown(true)
                .errorHandler(failure::accept));
        Aeron aeron = Aeron.connect(context(driver.aeronDirectoryName(), failure)
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(driver.sharedAgentInvoker()));
        var spinner =
                new Spinner(new Replier(trial, driver, aeron), failure, () -> CloseHelper.closeAll(aeron, driver));
        return new Server(driver.aeronDirectoryName(), spinner);
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) {
        disableBoundsChecks();
        Aeron aeron = Aeron.connect(context(address, load::fail));
        return new Spinner(new Requester(trial, aeron, load.open()), load::fail, aeron::close);
    }

    private static void disableBoundsChecks() {
        System.setProperty("agrona.disable.bounds.checks", "true");
    }

    private static Aeron.Context context(String directory, Consumer<Throwable> failure) {
        return new Aeron.Context()
                .aeronDirectoryName(directory)
                .preTouchMappedMemory(true)
                .errorHandler(failure::accept);
    }

    private static final class Requester implements Spinner.Pass {
        private static final long NONE = -1;

        private final Window window;
        private final Subscription replies;
        private final Sender requests;
        private final FragmentHandler onReply;
        private long refused = NONE;

        Requester(Trial trial, Aeron aeron, Window window) {
            this.window = window;
            this.replies = aeron.addSubscription(CommonContext.IPC_CHANNEL, REPLIES);
            this.requests = new Sender(aeron, REQUESTS, new Payload(trial.size()));
            this.onReply = (buffer, offset, length, _) -> window.reply(ALL, buffer.addressOffset() + offset, length);
        }

        @Override
        public boolean run() {
            if (refused != NONE) {
                send(refused);
            }
            for (int due = window.due(); due > 0 && refused == NONE; due--) {
                send(window.next());
            }
            return replies.poll(onReply, FRAGMENTS_PER_POLL) > 0;
        }

        private void send(long sequence) {
            refused = requests.trySend(sequence) ? NONE : sequence;
        }
    }

    private static final class Replier implements Spinner.Pass {
        /** The driver has its turn after this many polls, or cache lines of requests. */
        private static final int DRIVER_INTERVAL = 4096;

        private final MediaDriver driver;
        private final Aeron aeron;
        private final Subscription requests;
        private final FragmentHandler onRequest;
        private int untilDriver;

        Replier(Trial trial, MediaDriver driver, Aeron aeron) {
            this.driver = driver;
            this.aeron = aeron;
            this.requests = aeron.addSubscription(CommonContext.IPC_CHANNEL, REQUESTS);
            var replies = new Sender(aeron, REPLIES, Payload.REPLY);
            var responder = new Responder(new Payload(trial.size()));
            FragmentHandler reply = (buffer, offset, length, _) -> {
                long sequence = responder.accept(ALL, buffer.addressOffset() + offset, length);
                while (!replies.trySend(sequence)) {
                    runDriver();
                }
                untilDriver -= length / BitUtil.CACHE_LINE_LENGTH;
            };
            this.onRequest = new FragmentAssembler(reply, trial.size(), true);
        }

        @Override
        public boolean run() {
            if (--untilDriver < 0) {
                runDriver();
            }
            return requests.poll(onRequest, FRAGMENTS_PER_POLL) > 0;
        }

        private void runDriver() {
            driver.sharedAgentInvoker().invoke();
            aeron.conductorAgentInvoker().invoke();
            untilDriver = DRIVER_INTERVAL;
        }
    }

    /** Writes a message straight into the log when it fits one frame, and lets Aeron fragment it otherwise. */
    private static final class Sender {
        private final ExclusivePublication publication;
        private final Payload payload;
        private final BufferClaim claim = new BufferClaim();
        private final UnsafeBuffer large;

        Sender(Aeron aeron, int stream, Payload payload) {
            this.publication = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, stream);
            this.payload = payload;
            this.large = new UnsafeBuffer(ByteBuffer.allocateDirect(payload.size()));
            payload.write(ALL, large.addressOffset(), 0);
        }

        /** Returns false if the message must be tried again. */
        boolean trySend(long sequence) {
            long outcome = attempt(sequence);
            if (outcome == Publication.CLOSED || outcome == Publication.MAX_POSITION_EXCEEDED) {
                throw new RunFailure("Aeron refused a message: " + Publication.errorString(outcome));
            }
            return outcome > 0;
        }

        private long attempt(long sequence) {
            if (payload.size() > publication.maxPayloadLength()) {
                payload.stamp(ALL, large.addressOffset(), sequence);
                return publication.offer(large, 0, payload.size());
            }
            long outcome = publication.tryClaim(payload.size(), claim);
            if (outcome > 0) {
                payload.write(ALL, claim.buffer().addressOffset() + claim.offset(), sequence);
                claim.commit();
            }
            return outcome;
        }
    }
}
