package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Link;
import io.reverbs.verbs.soft.internal.wire.Port;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The links of one completion channel, behind one selector.
 *
 * <p>Asking the selector costs as much as reading a socket. So the socket that last had data is read directly, as are
 * busy rings, and the selector is asked less and less often while it has nothing to add.
 */
final class TcpPort implements Port {
    /** What a selection key stands for. */
    interface Selectable {
        void onSelected(SelectionKey key);
    }

    private record Arrival(TcpWire.Listing listing, SocketChannel socket) {}

    private static final Logger LOG = LoggerFactory.getLogger(TcpPort.class);
    private static final long MAX_SELECT_GAP_NANOS = 250_000;
    private static final long MIN_SELECT_GAP_NANOS = 500;
    private static final int RING_POLLS_PER_CLOCK_READ = 16;
    /** After this long without data, a link is left to the selector. */
    private static final long COOLING_NANOS = 1_000_000;

    final TcpWire wire;
    final Selector selector;
    final Buffers buffers = new Buffers();
    final Rings rings = new Rings();
    final Header bell = new Header().reset(Shortcut.BELL);

    private final Doorman doorman;
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final ArrayDeque<DeadLink> stillborn = new ArrayDeque<>();
    private final ArrayDeque<TcpLink> ready = new ArrayDeque<>();
    /** Filled by the one thread that selects, which is a sleeper or else holds the channel's lock. */
    private final ArrayDeque<SelectionKey> selected = new ArrayDeque<>();

    private final Consumer<SelectionKey> collector = selected::add;

    private @Nullable TcpLink favourite;
    private boolean favouriteWasBusy;
    private long cooledAt = System.nanoTime();
    private long selectedAt = System.nanoTime();
    private long selectGap;
    private int ringPolls;
    private long sleepLimit;
    private boolean slept;
    private volatile boolean sleeping;
    private volatile boolean wakeUpWanted;

    TcpPort(TcpWire wire, Selector selector) throws IOException {
        this.wire = wire;
        this.selector = selector;
        this.doorman = new Doorman(wire, selector);
    }

    @Override
    public void listen(int queuePair, long token, Endpoint endpoint) {
        wire.listings.put(queuePair, new TcpWire.Listing(queuePair, token, this, endpoint));
        selectGap = 0;
    }

    @Override
    public void stopListening(int queuePair) {
        wire.listings.remove(queuePair);
    }

    @Override
    public Link dial(QueuePairAddress remote, Endpoint endpoint) {
        SocketChannel socket = null;
        selectGap = 0;
        try {
            socket = SocketChannel.open();
            TcpLink link = new TcpLink(this, socket, endpoint, remote);
            return link;
        } catch (IOException | UnsupportedAddressTypeException e) {
            LOG.debug("Could not connect to {}: {}", remote, e.toString());
            TcpWire.closeQuietly(socket);
            DeadLink link = new DeadLink(endpoint);
            stillborn.add(link);
            return link;
        }
    }

    @Override
    public void poll() {
        if (!sleeping && isSelectDue()) {
            select(System.nanoTime());
        }
        rings.poll(this);
        if (favourite != null) {
            enqueue(favourite);
        }
        for (int turns = ready.size(); turns > 0; turns--) {
            TcpLink link = ready.remove();
            link.queued = false;
            TcpLink.Turn turn = link.serve();
            if (turn == TcpLink.Turn.DEFERRED) {
                link.queued = true;
                ready.addFirst(link);
                return;
            }
            if (turn == TcpLink.Turn.READ_SOCKET) {
                selectGap = link == favourite ? selectGap : 0;
                favourite = link;
                favouriteWasBusy = true;
            }
        }
    }

    @Override
    public boolean prepareToSleep() {
        long now = System.nanoTime();
        sleepLimit = Math.min(doorman.nanosToNext(now), rings.nanosToNext(now));
        rings.cool(true);
        if (rings.isWatching() || !ready.isEmpty() || !stillborn.isEmpty() || !arrivals.isEmpty()) {
            selectGap = 0;
            return false;
        }
        sleeping = true;
        return true;
    }

    @Override
    public void sleep(long timeoutNanos) {
        try {
            if (!wakeUpWanted) {
                selector.select(collector, Math.max(1, Math.ceilDiv(Math.min(timeoutNanos, sleepLimit), 1_000_000)));
                slept = true;
            }
        } catch (ClosedSelectorException e) {
            LOG.trace("The port was closed under a sleeper", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            wakeUpWanted = false;
            sleeping = false;
        }
    }

    @Override
    public void wakeUp() {
        // The selector's own memory of a wake-up will not do, since a poll erases it.
        wakeUpWanted = true;
        if (sleeping) {
            selector.wakeup();
        }
    }

    @Override
    public void close() {
        List<SelectionKey> keys = List.copyOf(selector.keys());
        TcpWire.closeQuietly(selector);
        for (SelectionKey key : keys) {
            if (key.attachment() != null && key.channel() instanceof SocketChannel socket) {
                TcpWire.closeQuietly(socket);
            }
        }
        closeArrivals();
        rings.unmapRetired();
    }

    /** Takes over a connection that has presented its token. Any port's thread may call it. */
    void admit(TcpWire.Listing listing, SocketChannel socket) {
        arrivals.add(new Arrival(listing, socket));
        wakeUp();
        if (!selector.isOpen()) {
            closeArrivals();
        }
    }

    void enqueue(TcpLink link) {
        if (!link.queued) {
            link.queued = true;
            ready.add(link);
        }
    }

    /** A socket is blocked, so the selector has news to bring. */
    void selectSoon() {
        selectGap = 0;
    }

    /** The link is closed, or no longer gets its packets from its socket. */
    void stopReading(TcpLink link) {
        if (favourite == link) {
            favourite = null;
        }
        selectGap = 0;
    }

    private boolean isSelectDue() {
        if (slept || selectGap == 0 || (favourite == null && !rings.isWatching())) {
            return true;
        }
        // Beside a look at a ring, even the clock is dear.
        boolean mayLook = favourite != null || ++ringPolls % RING_POLLS_PER_CLOCK_READ == 0;
        return mayLook && System.nanoTime() - selectedAt >= selectGap;
    }

    private void select(long now) {
        try {
            if (!slept) {
                selector.selectNow(collector);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        slept = false;
        selectedAt = now;
        selectGap = Math.clamp(2 * selectGap, MIN_SELECT_GAP_NANOS, MAX_SELECT_GAP_NANOS);
        for (SelectionKey key = selected.poll(); key != null; key = selected.poll()) {
            if (key.isValid() && key.attachment() instanceof Selectable selectable) {
                selectable.onSelected(key);
            }
        }
        for (Arrival arrival = arrivals.poll(); arrival != null; arrival = arrivals.poll()) {
            attach(arrival.listing, arrival.socket);
        }
        for (DeadLink link = stillborn.poll(); link != null; link = stillborn.poll()) {
            link.report();
        }
        doorman.expire(now);
        rings.expire(now);
        if (now - cooledAt >= COOLING_NANOS) {
            cooledAt = now;
            rings.cool(false);
            favourite = favouriteWasBusy ? favourite : null;
            favouriteWasBusy = false;
        }
    }

    private void attach(TcpWire.Listing listing, SocketChannel socket) {
        try {
            if (listing.equals(wire.listings.get(listing.queuePair()))) {
                TcpLink link = new TcpLink(this, socket, listing.endpoint(), null);
                enqueue(link);
                listing.endpoint().onAccepted(link);
                return;
            }
        } catch (IOException e) {
            LOG.debug("Lost a connection to QP {}: {}", listing.queuePair(), e.getMessage());
        }
        TcpWire.closeQuietly(socket);
    }

    private void closeArrivals() {
        for (Arrival arrival = arrivals.poll(); arrival != null; arrival = arrivals.poll()) {
            TcpWire.closeQuietly(arrival.socket);
        }
    }
}
