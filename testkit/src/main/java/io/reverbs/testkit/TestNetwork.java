package io.reverbs.testkit;

import java.time.Duration;

/**
 * What lies between the nodes of a fabric. A fault lasts until {@link #heal}. Where a method takes kinds of traffic and
 * none is named, it means both.
 */
public interface TestNetwork {
    /** Nothing crosses either way. */
    default void partition(TestNode one, TestNode other, Traffic... kinds) {
        cut(one, other, kinds);
        cut(other, one, kinds);
    }

    /** Nothing crosses one way. Control messages are lost; packets are retransmitted while their retry budget lasts. */
    void cut(TestNode from, TestNode to, Traffic... kinds);

    /** What is sent from now on takes this much longer. Later control messages can overtake it. */
    void delay(TestNode from, TestNode to, Duration delay, Traffic... kinds);

    /**
     * Loses, repeats and reorders control messages everywhere.
     *
     * @param lost the share that is lost, from 0 to 1
     * @param repeated the chance of one more copy, from 0 to below 1
     * @param jitter each copy takes up to this much longer
     */
    void garbleControl(double lost, double repeated, Duration jitter);

    void heal();
}
