package io.reverbs.testkit;

import io.reverbs.testkit.internal.Network;
import io.reverbs.testkit.internal.World;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * What lies between the nodes of a fabric. A fault lasts until {@link #heal}. Where a method takes kinds of traffic and
 * none is named, it means both.
 */
public final class TestNetwork {
    private final World world;

    TestNetwork(World world) {
        this.world = world;
    }

    /** Nothing crosses either way. */
    public void partition(TestNode one, TestNode other, Traffic... kinds) {
        cut(one, other, kinds);
        cut(other, one, kinds);
    }

    /** Nothing crosses one way. Control messages are lost; packets are retransmitted while their retry budget lasts. */
    public void cut(TestNode from, TestNode to, Traffic... kinds) {
        change(from, to, kinds, "is cut", route -> route.cut = true);
    }

    /** What is sent from now on takes this much longer. Later control messages can overtake it. */
    public void delay(TestNode from, TestNode to, Duration delay, Traffic... kinds) {
        change(from, to, kinds, "is delayed by " + delay, route -> route.delayNanos = delay.toNanos());
    }

    /**
     * Loses, repeats and reorders control messages everywhere.
     *
     * @param lost the share that is lost, from 0 to 1
     * @param repeated the chance of one more copy, from 0 to below 1
     * @param jitter each copy takes up to this much longer
     */
    public void garbleControl(double lost, double repeated, Duration jitter) {
        if (!(lost >= 0 && lost <= 1 && repeated >= 0 && repeated < 1) || jitter.isNegative()) {
            throw new IllegalArgumentException("Chances lie between 0 and 1, and neither repeats nor time run wild");
        }
        world.note("control messages are garbled");
        world.network.garbleControl(lost, repeated, jitter.toNanos());
    }

    public void heal() {
        world.note("the network heals");
        world.network.heal();
    }

    private void change(TestNode from, TestNode to, Traffic[] kinds, String how, Consumer<Network.Route> change) {
        for (Traffic kind : kinds.length == 0 ? Traffic.values() : kinds) {
            world.note(kind + " from " + from.name() + " to " + to.name() + " " + how);
            change.accept(world.network.route(from.name(), to.name(), kind));
        }
    }
}
