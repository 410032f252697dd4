package io.reverbs.testkit.simulator;

import static java.time.Duration.ofMillis;

import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionHandler;
import io.reverbs.testkit.TestNode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Numbered messages between endpoints, in bursts that both ends may begin at once, with lulls in which sessions close.
 * None may arrive twice or against its outcome, and those that are done arrive in order, whatever sessions they took.
 */
final class Endpoints implements Activity {
    private static final String SERVICE = "endpoint";
    private static final Duration TIMEOUT = ofMillis(500);
    private static final int MOST_OPEN = 4;

    private final Run run;
    private final Map<TestNode, Endpoint> endpoints = new HashMap<>();
    private final List<Direction> directions = new ArrayList<>();

    Endpoints(Run run) {
        this.run = run;
        for (TestNode node : run.nodes) {
            node.onStart(engine -> endpoints.put(node, Endpoint.bind(engine, SERVICE, _ -> receiver(node))));
            run.nodes.stream()
                    .filter(other -> !other.equals(node))
                    .forEach(other -> directions.add(new Direction(node, other)));
        }
    }

    @Override
    public void step() {
        if (run.chance(0.1)) {
            directions.stream().filter(_ -> run.chance(0.6)).forEach(direction -> {
                for (int burst = run.anyScale(MOST_OPEN); burst > 0; burst--) {
                    direction.send();
                }
            });
        }
    }

    @Override
    public boolean settle() {
        directions.stream().filter(direction -> !direction.doneInCalm).forEach(Direction::send);
        return directions.stream().allMatch(direction -> direction.doneInCalm && direction.open == 0);
    }

    @Override
    public void check() {
        directions.forEach(Direction::check);
        endpoints.forEach((node, endpoint) -> run.require(
                endpoint.peers().isEmpty(), () -> "the endpoint of " + node + " has not forgotten its peers"));
    }

    @Override
    public String toString() {
        return "endpoints";
    }

    private SessionHandler receiver(TestNode node) {
        return new SessionHandler() {
            @Override
            public void onMessage(LoopSession session, Message message) {
                Direction direction = directions.get(message.getByte(0));
                int number = ByteBuffer.wrap(message.toByteArray()).getInt(1);
                run.require(direction.to.equals(node), () -> node + " got a message for " + direction.to);
                run.require(direction.arrived.add(number), () -> direction.sent.get(number) + " arrived twice");
            }
        };
    }

    /** What one node sends another. */
    private final class Direction {
        final TestNode from;
        final TestNode to;
        final List<Ledger.Entry> sent = new ArrayList<>();
        final Set<Integer> arrived = new LinkedHashSet<>();
        int open;
        boolean doneInCalm;

        Direction(TestNode from, TestNode to) {
            this.from = from;
            this.to = to;
        }

        void send() {
            if (open == MOST_OPEN || from.isCrashed()) {
                return;
            }
            TestNode victim = run.nodes.getLast();
            boolean spared = run.hasOneVictim && !from.equals(victim) && !to.equals(victim);
            boolean calm = run.calmNanos() >= 0;
            Duration timeout = spared ? TIMEOUT : run.anyTimeout();
            ByteBuffer message = ByteBuffer.allocate(4 + run.anyScale(1000))
                    .put((byte) directions.indexOf(this))
                    .putInt(sent.size());
            Ledger.Entry entry = run.ledger
                    .begin("endpoint's message to " + to, run.host(from), timeout)
                    .offLoop();
            sent.add(entry);
            open++;
            Objects.requireNonNull(endpoints.get(from))
                    .to(to.address())
                    .withTimeout(timeout)
                    .send(Payload.of(message.array()))
                    .whenComplete((_, failure) -> {
                        open--;
                        entry.end(failure);
                        run.require(failure == null || !spared, () -> entry + " was spared, and failed: " + failure);
                        doneInCalm |= calm && failure == null;
                    });
        }

        void check() {
            for (int number = 0; number < sent.size(); number++) {
                Ledger.Entry entry = sent.get(number);
                Outcome denied = arrived.contains(number) ? Outcome.NOT_EXECUTED : Outcome.DONE;
                run.require(entry.outcome() != denied, () -> entry + " wrongly ended as " + denied);
            }
            List<Integer> done = arrived.stream()
                    .filter(number -> sent.get(number).outcome() == Outcome.DONE)
                    .toList();
            run.require(done.equals(done.stream().sorted().toList()), () -> to + " got messages out of order: " + done);
        }
    }
}
