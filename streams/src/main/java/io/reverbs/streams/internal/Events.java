package io.reverbs.streams.internal;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Session;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.BoundedSourceQueue;
import org.apache.pekko.stream.BufferOverflowException;
import org.apache.pekko.stream.QueueOfferResult;
import org.apache.pekko.stream.javadsl.Source;

/** One run of a source of session events. Events cannot be held back, so a reader that falls too far behind fails. */
public final class Events {
    private static final int MOST_UNREAD = 4096;

    private final BoundedSourceQueue<SessionEvent> queue;
    private final Set<SessionInfo> open = new HashSet<>();
    private boolean lastSessions;

    private Events(BoundedSourceQueue<SessionEvent> queue) {
        this.queue = queue;
    }

    /** Completes when the engine has stopped and its sessions' last events are out. */
    public static Source<SessionEvent, NotUsed> of(Engine engine) {
        return watch(engine, _ -> true, (events, ended) -> {
            var _ = engine.whenStopped().acceptEither(ended, _ -> events.completeWhenAllClosed());
        });
    }

    /** Completes after the session's last event, which it emits even if that is past. */
    public static Source<SessionEvent, NotUsed> of(Session session) {
        return watch(session.engine(), session.info()::equals, (events, _) -> {
                    if (events.open.isEmpty()) {
                        var _ = session.whenClosed().thenAccept(events::offer);
                    }
                })
                .takeWhile(event -> !(event instanceof SessionEvent.Closed), true);
    }

    private static Source<SessionEvent, NotUsed> watch(
            Engine engine, Predicate<SessionInfo> wanted, BiConsumer<Events, CompletionStage<Done>> onStart) {
        return Source.<SessionEvent>queue(MOST_UNREAD).watchTermination((queue, termination) -> {
            Events events = new Events(queue);
            CompletionStage<Done> ended = termination.exceptionally(_ -> Done.done());
            // Held from before the watch starts, so that a session in the list has its last event still to come.
            synchronized (events) {
                Registration watching = engine.watch(event -> {
                    if (wanted.test(event.session())) {
                        events.offer(event);
                    }
                });
                var _ = ended.thenRun(watching::close);
                engine.sessions().stream().map(Session::info).filter(wanted).forEach(events.open::add);
                onStart.accept(events, ended);
            }
            return NotUsed.getInstance();
        });
    }

    private synchronized void offer(SessionEvent event) {
        if (queue.offer(event).equals(QueueOfferResult.dropped())) {
            queue.fail(new BufferOverflowException("The stream is " + MOST_UNREAD + " session events behind"));
        }
        if (event instanceof SessionEvent.Closed) {
            open.remove(event.session());
        } else {
            open.add(event.session());
        }
        completeIfDone();
    }

    private synchronized void completeWhenAllClosed() {
        lastSessions = true;
        completeIfDone();
    }

    private void completeIfDone() {
        if (lastSessions && open.isEmpty() && !queue.isCompleted()) {
            queue.complete();
        }
    }
}
