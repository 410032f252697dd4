package io.reverbs.engine.internal.session;

import static io.reverbs.verbs.Access.LOCAL_WRITE;
import static io.reverbs.verbs.Access.REMOTE_ATOMIC;
import static io.reverbs.verbs.Access.REMOTE_READ;
import static io.reverbs.verbs.Access.REMOTE_WRITE;

import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Cause;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.internal.memory.Allocation;
import io.reverbs.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The grants that a session has made: its user's, and the loans through which the peer pulls large messages. */
final class Grants {
    /** Some devices bind no more under one window. */
    private static final long MAX_WINDOW = 1L << 31;

    private final SessionMachine session;
    private final Map<Long, LocalGrant> live = new LinkedHashMap<>();
    private final ArrayDeque<Loan> loans = new ArrayDeque<>(0);
    private long nextId;

    /** A message's buffer, lent until the frame that names it is acknowledged. */
    private final class Loan implements Hold {
        final LocalGrant grant;
        final long frame;

        Loan(LocalGrant grant, long frame) {
            this.grant = grant;
            this.frame = frame;
        }

        @Override
        public void abandon() {
            grant.setAbandoned(true);
            if (!session.mayHaveArrived(frame)) {
                revoke(grant);
            }
        }
    }

    Grants(SessionMachine session) {
        this.session = session;
        // From a random start, so that an address of one session means nothing in another. Never 0.
        this.nextId = (session.host.random().nextLong() >>> 2) + 1;
    }

    int count() {
        return live.size();
    }

    LocalGrant grant(BufferSlice range, GrantTerms terms) {
        if (isFull()) {
            throw OperationException.refused(
                    Cause.LIMIT_REACHED,
                    "reverbs.session.max-grants = " + session.settings.maxGrants() + " is reached");
        }
        if (range.length() == 0) {
            throw new IllegalArgumentException("A grant must cover at least one byte");
        }
        boolean changes = terms.write() || terms.atomic();
        Allocation memory = session.allocationOf(range, changes);
        Allocation.Claim claim = new Allocation.Claim(range.offset(), range.length(), terms.exclusive());
        if (changes) {
            memory.claim(claim);
        }
        int access = (terms.read() ? REMOTE_READ : 0)
                | (terms.write() ? REMOTE_WRITE : 0)
                | (terms.atomic() ? REMOTE_ATOMIC : 0);
        LocalGrant grant = open(memory, range, access);
        grant.claim = changes ? claim : null;
        terms.expiry().ifPresent(after -> {
            grant.expiry = session.timer(() -> revoke(grant));
            grant.expiry.set(session.host.after(TimeUnit.NANOSECONDS.convert(after)));
        });
        return grant;
    }

    /** Without windows a loan would cost a registration, which is slower than the copy that it saves. */
    boolean canLend() {
        return session.loop.capabilities.windows() && 2 * loans.size() < session.settings.maxGrants() && !isFull();
    }

    LocalGrant lend(BufferSlice message) {
        return open(session.allocationOf(message, false), message, REMOTE_READ);
    }

    Hold lentFor(LocalGrant grant, long frame) {
        Loan loan = new Loan(grant, frame);
        loans.add(loan);
        return loan;
    }

    void onAcknowledged(long position) {
        while (!loans.isEmpty() && loans.getFirst().frame < position) {
            LocalGrant returned = loans.remove().grant;
            returned.setAbandoned(false);
            revoke(returned);
        }
    }

    void onAsk(Lane lane, long id) {
        LocalGrant grant = live.get(id);
        if (grant == null) {
            lane.transmitter.note(Wire.REVOKED, id, 0, 0);
        } else {
            lane.exposures.expose(grant);
        }
    }

    void revoke(LocalGrant grant) {
        if (grant.revoked) {
            return;
        }
        grant.revoked = true;
        live.remove(grant.id);
        if (grant.expiry != null) {
            grant.expiry.cancel();
        }
        for (Lane lane : session.lanes) {
            lane.exposures.withdraw(grant);
        }
        if (grant.region != null) {
            deregister(grant, grant.region);
        }
        grant.drop();
        session.wake();
    }

    void revokeAll() {
        loans.clear();
        List.copyOf(live.values()).forEach(this::revoke);
    }

    private boolean isFull() {
        return live.size() >= session.settings.maxGrants();
    }

    private LocalGrant open(Allocation memory, BufferSlice range, int access) {
        memory.pin();
        boolean windowed = session.loop.capabilities.windows() && range.length() <= MAX_WINDOW;
        LocalGrant grant = new LocalGrant(session, nextId++, memory, range.offset(), range.length(), access, windowed);
        live.put(grant.id, grant);
        if (!windowed) {
            register(grant);
        }
        if (session.lanes[0].isUp()) {
            session.lanes[0].exposures.expose(grant);
        }
        session.wake();
        return grant;
    }

    private void register(LocalGrant grant) {
        int access = grant.access | (grant.access == REMOTE_READ ? 0 : LOCAL_WRITE);
        MemorySegment range = grant.memory.memory().asSlice(grant.offset, grant.length);
        grant.keep();
        session.offloads.run(
                () -> session.loop.pool.registerBeside(() -> session.loop.domain.register(range, access)),
                region -> {
                    if (grant.revoked) {
                        deregister(grant, region);
                    } else {
                        grant.region = region;
                        session.wake();
                    }
                    grant.onRegistered.run();
                },
                failure -> {
                    revoke(grant);
                    grant.drop();
                    grant.onRefused.accept(failure);
                });
    }

    private void deregister(LocalGrant grant, MemoryRegion region) {
        session.offloads.dispose(List.of(region::close), grant::drop, _ -> {});
    }
}
