package io.reverbs.benchmarks.harness;

import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A transport with a server side and a client side, each in its own process and on threads of its own. The class needs
 * a public constructor without parameters, by which the server process makes its instance.
 */
public interface Subject extends Benchmark {
    /** The only address on which a subject listens. */
    String LOOPBACK = "127.0.0.1";

    /** Starts to serve, with one {@link Responder} for each session. Any thread may call {@code failure}. */
    Server serve(Trial trial, Consumer<Throwable> failure) throws Exception;

    /** Opens one {@link Window} of the load for each session, and keeps them full until the result is closed. */
    Closeable connect(Trial trial, String address, Load load) throws Exception;

    /** JVM flags that the server side cannot start without, beyond those that both sides share. */
    default List<String> serverFlags() {
        return List.of();
    }

    @Override
    default Result run(Trial trial) throws Exception {
        return Measurement.take(this, trial);
    }

    /**
     * A running server side.
     *
     * @param address what the client side needs to reach it, in any form that the subject likes
     * @param figures extra fields for the result, read when the measurement ends; thread-safe if it changes
     */
    record Server(String address, Closeable resources, Map<String, Double> figures) {
        public Server(String address, Closeable resources) {
            this(address, resources, Map.of());
        }
    }
}
