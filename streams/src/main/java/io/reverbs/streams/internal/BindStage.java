package io.reverbs.streams.internal;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Session;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import io.reverbs.streams.ServerBinding;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.AbruptStageTerminationException;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.stage.AbstractGraphStageWithMaterializedValue;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.OutHandler;

/** Binds a service while it runs, and emits a pipe for each session. */
public final class BindStage
        extends AbstractGraphStageWithMaterializedValue<SourceShape<Pipe>, CompletionStage<ServerBinding>> {
    private final Outlet<Pipe> out = Outlet.create("ReverbsBind.out");
    private final SourceShape<Pipe> shape = SourceShape.of(out);
    private final Engine engine;
    private final String service;
    private final int backlog;
    private final boolean halfClose;

    public BindStage(Engine engine, String service, int backlog, boolean halfClose) {
        this.engine = engine;
        this.service = service;
        this.backlog = backlog;
        this.halfClose = halfClose;
    }

    @Override
    public SourceShape<Pipe> shape() {
        return shape;
    }

    @Override
    public Pair<GraphStageLogic, CompletionStage<ServerBinding>> createLogicAndMaterializedValuePair(
            Attributes attributes) {
        Logic logic = new Logic();
        return Pair.create(logic, logic.bound);
    }

    private final class Logic extends GraphStageLogic implements OutHandler, Acceptor, ServerBinding {
        private final CompletableFuture<ServerBinding> bound = new CompletableFuture<>();
        private final CompletableFuture<Done> unbound = new CompletableFuture<>();
        private final AsyncCallback<NotUsed> arrived = createAsyncCallback(_ -> onPull());
        private final AsyncCallback<NotUsed> stop = createAsyncCallback(_ -> completeStage());
        private final BlockingQueue<Pipe> waiting = new LinkedBlockingQueue<>();
        private Registration registration = () -> {};
        private volatile boolean stopped;

        Logic() {
            super(shape);
            setHandler(out, this);
        }

        @Override
        public void preStart() {
            try {
                registration = engine.bind(service, this);
            } catch (RuntimeException refusal) {
                bound.completeExceptionally(refusal);
                failStage(refusal);
                return;
            }
            var _ = engine.whenStopped().acceptEither(unbound, _ -> stop.invoke(NotUsed.getInstance()));
            bound.complete(this);
        }

        @Override
        public void onPull() {
            Pipe pipe = isAvailable(out) ? waiting.poll() : null;
            if (pipe != null) {
                pipe.expectClaim();
                push(out, pipe);
            }
        }

        @Override
        public void postStop() {
            registration.close();
            stopped = true;
            turnAway();
            bound.completeExceptionally(new AbruptStageTerminationException(this));
            unbound.complete(Done.done());
        }

        @Override
        public Optional<String> decline(SessionInfo candidate) {
            return waiting.size() < backlog
                    ? Optional.empty()
                    : Optional.of("the service's backlog of " + backlog + " connections is full");
        }

        @Override
        public SessionHandler handlerFor(Session session) {
            Pipe pipe = new Pipe(session, halfClose);
            waiting.add(pipe);
            if (stopped) {
                turnAway();
            } else {
                arrived.invoke(NotUsed.getInstance());
            }
            return pipe;
        }

        @Override
        public EngineAddress localAddress() {
            return engine.address();
        }

        @Override
        public String service() {
            return service;
        }

        @Override
        public CompletionStage<Done> unbind() {
            stop.invoke(NotUsed.getInstance());
            return whenUnbound();
        }

        @Override
        public CompletionStage<Done> whenUnbound() {
            return unbound.copy();
        }

        private void turnAway() {
            for (Pipe pipe; (pipe = waiting.poll()) != null; ) {
                pipe.abortIfUnclaimed("the service was unbound");
            }
        }
    }
}
