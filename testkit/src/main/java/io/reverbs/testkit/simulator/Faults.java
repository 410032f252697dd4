package io.reverbs.testkit.simulator;

import io.reverbs.actors.Session;
import io.reverbs.testkit.TestDevice;
import io.reverbs.testkit.TestNetwork;
import io.reverbs.testkit.TestNode;
import io.reverbs.testkit.Traffic;
import io.reverbs.testkit.VerbsCall;
import io.reverbs.testkit.internal.Host;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Strikes at random. Each run has its own mix, since a fault that is always there hides what others would show. */
final class Faults implements Activity {
    private static final List<Status> ERRORS = List.of(
            Status.RETRY_EXCEEDED,
            Status.RETRY_EXCEEDED,
            Status.RESPONSE_TIMEOUT,
            Status.RNR_RETRY_EXCEEDED,
            Status.FLUSHED,
            Status.REMOTE_ACCESS,
            Status.REMOTE_OPERATION,
            Status.LOCAL_PROTECTION,
            Status.GENERAL);
    private static final List<Integer> ERRNOS =
            List.of(VerbsException.EINVAL, VerbsException.ENOMEM, VerbsException.EBUSY, VerbsException.EIO);
    private static final int LONGEST_MICROS = 200_000;

    private final Run run;
    private final TestNetwork network;
    private final List<Consumer<TestNode>> mix = new ArrayList<>();
    private final double rate;

    Faults(Run run) {
        this.run = run;
        this.network = run.fabric.network();
        this.rate = run.pick(List.of(0.05, 0.15, 0.3));
        always(8, this::failRequest);
        maybe(8, node -> node.device().loseAcknowledgement(someOpcodes()));
        maybe(4, this::breakLane);
        maybe(4, this::disturbRoute);
        maybe(2, node -> during(node, () -> node.device().delayCompletions(shortWhile())));
        maybe(2, node -> during(node, () -> node.device().delaySendCompletions(shortWhile())));
        maybe(2, node -> node.device().loseFlush());
        maybe(2, node -> node.device().completeJustBeforeArming());
        maybe(4, this::failCall);
        maybe(1, node -> during(node, node.device()::portDown));
        maybe(1, node -> node.device().moveGid(anyWhile()));
        maybe(1, node -> node.device().raise(run.pick(List.of(DeviceEvent.Kind.values()))));
        maybe(1, node -> hinder(node, node::freeze));
        maybe(1, node -> hinder(node, () -> node.slowDown(Duration.ofNanos(1000L * run.anyScale(2000)))));
        seldom(node -> during(node, node.device()::remove));
        seldom(this::crash);
        seldom(TestNode::removeFromCluster);
        seldom(this::crashActors);
        if (!run.hasOneVictim) {
            maybe(2, _ -> garble());
        }
    }

    @Override
    public void step() {
        if (run.chance(rate)) {
            TestNode victim = run.hasOneVictim ? run.nodes.getLast() : run.pick(run.nodes);
            if (!victim.isCrashed()) {
                run.pick(mix).accept(victim);
            }
        }
    }

    @Override
    public boolean settle() {
        network.heal();
        for (TestNode node : run.nodes) {
            revive(node);
            node.resume();
            node.device().heal();
        }
        return true;
    }

    private void always(int weight, Consumer<TestNode> fault) {
        mix.addAll(Collections.nCopies(weight, fault));
    }

    private void maybe(int weight, Consumer<TestNode> fault) {
        always(run.chance(0.6) ? weight : 0, fault);
    }

    private void seldom(Consumer<TestNode> fault) {
        always(run.chance(0.2) ? 1 : 0, fault);
    }

    private void failRequest(TestNode node) {
        TestDevice.Moment moment = run.pick(List.of(TestDevice.Moment.values()));
        node.device().failRequest(run.anyScale(8), run.pick(ERRORS), moment, someOpcodes());
    }

    private Opcode[] someOpcodes() {
        return run.chance(0.4) ? new Opcode[0] : new Opcode[] {run.pick(List.of(Opcode.values()))};
    }

    /** Three refusals at most: a device that never lets a resource go costs memory, by design. */
    private void failCall(TestNode node) {
        node.device().failCall(run.pick(List.of(VerbsCall.values())), run.anyScale(3), run.pick(ERRNOS));
    }

    private void breakLane(TestNode node) {
        List<Session> sessions = node.engine().sessions();
        if (!sessions.isEmpty()) {
            Session session = run.pick(sessions);
            session.breakLane(run.random.nextInt(session.info().lanes()));
        }
    }

    private void disturbRoute(TestNode node) {
        TestNode other = run.otherThan(node);
        Traffic[] kinds = run.chance(0.3) ? new Traffic[0] : new Traffic[] {run.pick(List.of(Traffic.values()))};
        switch (run.random.nextInt(4)) {
            case 0 -> network.partition(node, other, kinds);
            case 1 -> network.cut(node, other, kinds);
            case 2 -> network.cut(other, node, kinds);
            default -> network.delay(node, other, shortWhile(), kinds);
        }
        later(network::heal);
    }

    private void garble() {
        network.garbleControl(run.random.nextDouble(0.5), run.random.nextDouble(0.5), shortWhile());
    }

    private void crash(TestNode node) {
        node.crash();
        later(() -> revive(node));
    }

    private void crashActors(TestNode node) {
        TestNode.Part part = run.pick(List.of(TestNode.Part.values()));
        node.crashActors(part);
        if (part == TestNode.Part.ENGINE) {
            Host doomed = run.host(node);
            node.engine().whenStopped().thenRun(() -> {
                if (run.host(node).equals(doomed) && !doomed.isCrashed()) {
                    node.restart();
                }
            });
        }
    }

    private static void revive(TestNode node) {
        if (node.isCrashed()) {
            node.restart();
        }
    }

    private void hinder(TestNode node, Runnable fault) {
        fault.run();
        later(node::resume);
    }

    private void during(TestNode node, Runnable fault) {
        fault.run();
        later(node.device()::heal);
    }

    private void later(Runnable cure) {
        run.fabric.after(anyWhile(), () -> {
            if (run.calmNanos() < 0) {
                cure.run();
            }
        });
    }

    private Duration anyWhile() {
        return Duration.ofNanos(1000L * (500 + run.anyScale(LONGEST_MICROS)));
    }

    private Duration shortWhile() {
        return Duration.ofNanos(10_000L * run.anyScale(2000));
    }
}
