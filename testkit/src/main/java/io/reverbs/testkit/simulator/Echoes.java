package io.reverbs.testkit.simulator;

import static java.time.Duration.ofMillis;

import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.testkit.TestNode;
import io.reverbs.testkit.internal.Host;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Requests through the API for any thread. Between nodes that the faults spare, every one must succeed promptly. */
final class Echoes implements Activity {
    private static final String SERVICE = "echo";
    private static final Duration TIMEOUT = ofMillis(500);
    private static final int MOST_OPEN = 4;

    private final Run run;
    private final TestNode client;
    private final TestNode server;
    private @Nullable Session session;
    private Host host;
    private boolean connecting;
    private boolean answeredInCalm;
    private int open;

    Echoes(Run run) {
        this.run = run;
        this.client = run.nodes.get(0);
        this.server = run.nodes.get(1);
        this.host = run.host(client);
        server.onStart(engine ->
                engine.bind(SERVICE, Handlers.answering((_, bytes) -> CompletableFuture.completedStage(bytes))));
    }

    @Override
    public void step() {
        if (session == null) {
            connect();
        } else if (open < MOST_OPEN) {
            request(session);
        }
    }

    @Override
    public boolean settle() {
        if (!answeredInCalm) {
            step();
        }
        return answeredInCalm && open == 0;
    }

    @Override
    public String toString() {
        return "echoes";
    }

    private void connect() {
        if (!connecting && !client.isCrashed()) {
            connecting = true;
            host = run.host(client);
            client.engine().connect(server.address(), SERVICE).whenComplete((opened, failure) -> {
                connecting = false;
                spared(failure);
                if (opened != null) {
                    session = opened.withTimeout(TIMEOUT);
                    opened.whenClosed().thenRun(() -> session = null);
                }
            });
        }
    }

    private void request(Session on) {
        ByteString sent = ByteString.fromArrayUnsafe(Patterns.of(run.random.nextLong(), run.anyScale(2000) - 1));
        Ledger.Entry entry = run.ledger.begin("echo", host, TIMEOUT);
        boolean calm = run.calmNanos() >= 0;
        open++;
        on.request(sent).whenComplete((reply, failure) -> {
            open--;
            entry.end(failure);
            spared(failure);
            run.require(failure != null || sent.equals(reply), () -> entry + " got another's reply");
            answeredInCalm |= calm && failure == null;
        });
    }

    private void spared(@Nullable Throwable failure) {
        run.require(failure == null || !run.hasOneVictim, () -> "a fault reached nodes that it spared: " + failure);
    }
}
