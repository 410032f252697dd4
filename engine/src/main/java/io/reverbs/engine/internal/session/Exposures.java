package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives the peer keys to grants on one generation of one lane, and takes them back. It owns the lane's windows. */
final class Exposures {
    /** A key has 8 bits of ours. A window is dropped before they repeat, so a stale key never opens a later grant. */
    private static final int BINDS_PER_WINDOW = 255;

    private static final int MOST_AT_ONCE = 64;

    private static final class Window {
        final MemoryWindow handle;
        int binds;

        Window(MemoryWindow handle) {
            this.handle = handle;
        }

        int key() {
            return (handle.initialKey() & ~0xff) | ((handle.initialKey() + binds) & 0xff);
        }
    }

    /** One grant on this lane. It waits for the invalidation of its window. */
    final class Exposure implements Posted {
        private final LocalGrant grant;
        private @Nullable Window window;

        Exposure(LocalGrant grant) {
            this.grant = grant;
        }

        @Override
        public void succeeded() {
            Window freed = requireNonNull(window);
            if (!all.remove(this)) {
                return; // Its generation has retired, and closed the window.
            }
            if (freed.binds < BINDS_PER_WINDOW) {
                spare.add(freed);
            } else {
                session.offloads.dispose(List.of(freed.handle::close), () -> {}, _ -> {});
            }
            grant.drop();
        }

        @Override
        public void interrupted(Status status) {
            // The window is closed with the rest when the generation retires.
        }
    }

    private final SessionMachine session;
    private final Lane lane;
    private final Set<Exposure> all = new LinkedHashSet<>();
    private final ArrayDeque<Exposure> toOffer = new ArrayDeque<>(0);
    private final ArrayDeque<Exposure> toInvalidate = new ArrayDeque<>(0);
    private final ArrayDeque<Window> spare = new ArrayDeque<>(0);
    private boolean allocating;

    Exposures(SessionMachine session, Lane lane) {
        this.session = session;
        this.lane = lane;
    }

    /** A second request is ignored: the first answer is on its way, and a lane loses nothing while it lasts. */
    void expose(LocalGrant grant) {
        if (grant.exposures.get(lane.index) == null) {
            Exposure exposure = new Exposure(grant);
            grant.exposures.set(lane.index, exposure);
            all.add(exposure);
            toOffer.add(exposure);
        }
    }

    void withdraw(LocalGrant grant) {
        Exposure exposure = grant.exposures.get(lane.index);
        if (exposure != null) {
            lane.transmitter.note(Wire.REVOKED, grant.id, 0, 0);
            if (exposure.window == null) {
                all.remove(exposure);
            } else {
                toInvalidate.add(exposure);
            }
        }
    }

    void post() {
        while (!toInvalidate.isEmpty() && lane.queue.hasRoom()) {
            Exposure exposure = toInvalidate.remove();
            long id = lane.queue.open(exposure);
            session.loop.batch.invalidate(id, requireNonNull(exposure.window).key());
            lane.queue.close(false);
        }
        while (!toOffer.isEmpty() && offer(toOffer.getFirst())) {
            toOffer.remove();
        }
    }

    /** Closes every window, which a reset would leave open, and only then lets their grants go. */
    void retire(Runnable done, Consumer<RuntimeException> failed) {
        List<Runnable> closes = new ArrayList<>();
        List<LocalGrant> kept = new ArrayList<>();
        spare.forEach(window -> closes.add(window.handle::close));
        for (Exposure exposure : all) {
            exposure.grant.exposures.set(lane.index, null);
            if (exposure.window != null) {
                closes.add(exposure.window.handle::close);
                kept.add(exposure.grant);
            }
        }
        List.of(all, toOffer, toInvalidate, spare).forEach(Collection::clear);
        session.offloads.dispose(
                closes,
                () -> {
                    kept.forEach(LocalGrant::drop);
                    done.run();
                },
                failed);
    }

    /** Returns false if it must wait. */
    private boolean offer(Exposure exposure) {
        LocalGrant grant = exposure.grant;
        if (!grant.memory.memory().scope().isAlive()) {
            session.grants.revoke(grant); // Its user has closed the arena, and a bind would fail the whole lane.
        }
        if (grant.revoked) {
            return true;
        }
        int key;
        if (!grant.windowed) {
            if (grant.region == null) {
                return false;
            }
            key = grant.region.remoteKey();
        } else if (spare.isEmpty()) {
            allocate();
            return false;
        } else if (lane.queue.hasRoom()) {
            key = bind(exposure);
        } else {
            return false;
        }
        long kind = Wire.KEY
                | grant.access << Wire.NOTE_ACCESS_SHIFT
                | (grant.isExclusive() ? Wire.NOTE_EXCLUSIVE : 0)
                | (long) key << Wire.NOTE_KEY_SHIFT;
        lane.transmitter.note(kind, grant.id, grant.memory.memory().address() + grant.offset, grant.length);
        return true;
    }

    private int bind(Exposure exposure) {
        LocalGrant grant = exposure.grant;
        Window window = spare.remove();
        window.binds++;
        exposure.window = window;
        grant.keep();
        long id = lane.queue.open(null);
        long offset = grant.memory.offset() + grant.offset;
        session.loop.batch.bind(
                id, window.handle, window.key(), grant.memory.region(), offset, grant.length, grant.access);
        lane.queue.close(false);
        return window.key();
    }

    private void allocate() {
        if (allocating) {
            return;
        }
        allocating = true;
        int count = Math.clamp(2L * all.size(), 2, MOST_AT_ONCE);
        List<MemoryWindow> made = new ArrayList<>();
        session.offloads.run(
                () -> {
                    while (made.size() < count) {
                        made.add(session.loop.domain.allocateWindow());
                    }
                    return made;
                },
                this::onAllocated,
                failure -> {
                    onAllocated(made);
                    if (made.isEmpty()) {
                        lane.fail(Fault.local(failure));
                    }
                });
    }

    private void onAllocated(List<MemoryWindow> made) {
        allocating = false;
        if (lane.isClosing()) {
            session.offloads.dispose(
                    made.stream().<Runnable>map(window -> window::close).toList(), () -> {}, _ -> {});
        } else {
            made.forEach(window -> spare.add(new Window(window)));
            session.wake();
        }
    }
}
