package io.reverbs.actors.internal.loop;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;
import org.apache.pekko.dispatch.Dispatcher;
import org.apache.pekko.dispatch.Dispatchers;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;
import org.apache.pekko.dispatch.MessageDispatcher;
import org.apache.pekko.dispatch.MessageDispatcherConfigurator;
import scala.concurrent.duration.Duration;

/**
 * Makes loops into Pekko dispatchers. Pekko never forgets a dispatcher's id, so those of stopped loops are used again.
 */
public final class LoopDispatchers implements Extension {
    private static final AbstractExtensionId<LoopDispatchers> ID = new AbstractExtensionId<>() {
        @Override
        public LoopDispatchers createExtension(ExtendedActorSystem system) {
            return new LoopDispatchers(system.dispatchers());
        }
    };

    /** Messages that an actor handles before the next gets the thread. */
    private static final int THROUGHPUT = 16;

    private final Dispatchers dispatchers;
    private final ArrayDeque<Slot> free = new ArrayDeque<>();
    private int made;

    private LoopDispatchers(Dispatchers dispatchers) {
        this.dispatchers = dispatchers;
    }

    public static LoopDispatchers get(ClassicActorSystemProvider system) {
        return ID.get(system);
    }

    /** A dispatcher that runs its mailboxes on {@code loop}. */
    public synchronized Slot acquire(Loop loop) {
        Slot slot = free.isEmpty() ? register("reverbs-loop-dispatcher-" + made++) : free.pop();
        slot.target = loop;
        return slot;
    }

    private Slot register(String id) {
        Slot slot = new Slot(id);
        Config config = ConfigFactory.parseMap(Map.of("id", id)).withFallback(dispatchers.defaultDispatcherConfig());
        ExecutorServiceConfigurator executor = new ExecutorServiceConfigurator(config, dispatchers.prerequisites()) {
            @Override
            public ExecutorServiceFactory createExecutorServiceFactory(String name, ThreadFactory threads) {
                return () -> slot;
            }
        };
        dispatchers.registerConfigurator(id, new MessageDispatcherConfigurator(config, dispatchers.prerequisites()) {
            private final Dispatcher dispatcher = new Dispatcher(
                    this, id, THROUGHPUT, Duration.Zero(), executor, Duration.create(1, TimeUnit.SECONDS));

            @Override
            public MessageDispatcher dispatcher() {
                return dispatcher;
            }
        });
        return slot;
    }

    /** The executor behind one dispatcher. The loop's life is its engine's affair, so Pekko cannot shut it down. */
    public final class Slot extends AbstractExecutorService {
        private final String id;
        private volatile Executor target = Runnable::run;

        private Slot(String id) {
            this.id = id;
        }

        public String id() {
            return id;
        }

        /** Call once the loop's actors have stopped. */
        public void release() {
            synchronized (LoopDispatchers.this) {
                target = dispatchers.defaultGlobalDispatcher();
                free.push(this);
            }
        }

        @Override
        public void execute(Runnable mailbox) {
            target.execute(mailbox);
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
