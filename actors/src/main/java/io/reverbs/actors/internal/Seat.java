package io.reverbs.actors.internal;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.internal.pairing.Pairings;
import io.reverbs.actors.internal.plain.PlainHome;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.internal.session.SessionLoop;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.SharedReceiveQueue;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One loop's place on an open device: its queues, and the sessions that use them. That loop owns it. */
final class Seat {
    final int index;
    final Loop loop;
    final ProtectionDomain domain;
    final Pairings pairings;
    final CompletionChannel channel;
    final CompletionQueue completions;
    final SharedReceiveQueue receives;
    final SessionLoop sessions;
    /** Sessions given to it and not yet released. Any thread may read it. */
    final AtomicInteger load = new AtomicInteger();

    final Set<PlainHome> plain = new LinkedHashSet<>();

    private boolean closing;
    private @Nullable Runnable whenVacant;

    Seat(
            int index,
            Loop loop,
            ProtectionDomain domain,
            Pairings pairings,
            CompletionChannel channel,
            CompletionQueue completions,
            SharedReceiveQueue receives,
            SessionLoop sessions) {
        this.index = index;
        this.loop = loop;
        this.domain = domain;
        this.pairings = pairings;
        this.channel = channel;
        this.completions = completions;
        this.receives = receives;
        this.sessions = sessions;
    }

    boolean isClosing() {
        return closing;
    }

    void occupy() {
        loop.attach(channel, sessions::transmit);
    }

    void vacate(CloseReason reason, String detail, Runnable done) {
        closing = true;
        whenVacant = done;
        sessions.sessions().forEach(session -> session.end(reason, detail));
        evictPlain(reason, detail);
        onReleased();
    }

    void evictPlain(CloseReason reason, String detail) {
        plain.forEach(connection -> connection.evict(reason, detail));
    }

    void onReleased() {
        Runnable done = whenVacant;
        if (done != null && sessions.isEmpty() && plain.isEmpty()) {
            whenVacant = null;
            // In a task of its own: this call may come from the midst of a batch of completions.
            loop.execute(() -> {
                sessions.close();
                loop.detach();
                done.run();
            });
        }
    }
}
