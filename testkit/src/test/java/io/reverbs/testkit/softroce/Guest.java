package io.reverbs.testkit.softroce;

import com.typesafe.config.ConfigFactory;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Reverbs;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.EngineAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.pekko.actor.ActorSystem;

/** One of the two guests of {@code testkit/softroce/two-hosts}. Any failure ends its JVM with status 1. */
final class Guest {
    private static final int PORT = 7355;

    private Guest() {}

    static Engine startEngine() {
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> fail(failure));
        ActorSystem system = ActorSystem.create(
                "proof",
                ConfigFactory.parseString("""
                        pekko.actor.provider = remote
                        pekko.logger-startup-timeout = 5m
                        pekko.remote.startup-timeout = 5m
                        pekko.remote.artery.bind.bind-timeout = 5m
                        pekko.remote.warn-about-direct-use = off
                        pekko.remote.artery.canonical { hostname = "%s", port = %d }
                        """.formatted(variable("SOFTROCE_CONTROL_ADDRESS"), PORT))
                        .withFallback(ConfigFactory.load()));
        // Deadlines are long because a JVM starts slowly under emulation. The queue pair's timers are the defaults.
        return Reverbs.get(system)
                .start(ReverbsSettings.defaults()
                        .with("security.secrets.default", variable("REVERBS_SECRET"))
                        .withOverrides("""
                                provider = ibverbs
                                session { connect-timeout = 5m, operation-timeout = 5m }
                                recovery.deadline = 5m
                                """));
    }

    static EngineAddress peer() {
        return EngineAddress.parse("pekko://proof@" + variable("SOFTROCE_PEER_CONTROL_ADDRESS") + ":" + PORT);
    }

    /** Returns when the command has succeeded. */
    static void shell(String command) {
        try {
            Process process =
                    new ProcessBuilder("sh", "-ec", command).inheritIO().start();
            check(process.onExit().join().exitValue() == 0, "failed: " + command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) {
            fail(new AssertionError(otherwise));
        }
    }

    private static void fail(Throwable failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(1);
    }

    private static String variable(String name) {
        return Objects.requireNonNull(System.getenv(name), name + " is not set; run testkit/softroce/two-hosts");
    }
}
