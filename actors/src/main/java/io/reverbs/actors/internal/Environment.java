package io.reverbs.actors.internal;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.engine.EngineAddress;
import io.reverbs.verbs.Provider;
import java.util.random.RandomGenerator;

/** All that an engine takes from the world: an actor system's in production, and a simulation's in the test kit. */
public interface Environment {
    /** What the world tells an engine, on any thread. */
    interface Inbox {
        void onControl(byte[] message);

        /** A node has left the cluster. {@code node} is the high half of its engines' incarnations. */
        void onMemberRemoved(String system, int node);
    }

    EngineAddress address();

    /** Different for each run of an engine. Its high half names the run of the node that the engine is on. */
    long incarnation();

    Provider provider();

    /** Safe on any of the engine's threads. */
    RandomGenerator random();

    /** Starts a loop. */
    Loop newLoop(int index);

    /** Runs work that may block. */
    void runBlocking(Runnable work);

    /** Runs users' stores, sources and sinks, which may block for long and must not hold up a rebuild. */
    default void runStorage(Runnable work) {
        runBlocking(work);
    }

    /** Runs a step in the life of one of that loop's queue pairs, which on a real device blocks. */
    default void runTransition(Loop loop, Runnable step) {
        runBlocking(step);
    }

    /** Runs users' callbacks. */
    void runCallback(Runnable callback);

    /** Runs appenders and log sinks, which may block. A simulation must not let the log's level change its course. */
    default void runLogging(Runnable work) {
        runBlocking(work);
    }

    /** At most once, in any order, and never blocking. */
    void sendControl(EngineAddress to, byte[] message);

    void open(Inbox inbox);

    /** The engine has stopped, or has failed to start. Callbacks and blocking work must still run after this. */
    void close();
}
