package io.reverbs.samples;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.slf4j.LoggerFactory;

/** The log levels that commands choose between. */
public final class Logs {
    private Logs() {}

    public static void debug() {
        logger("io.reverbs").setLevel(Level.DEBUG);
        logger("io.reverbs.samples.store").setLevel(Level.DEBUG);
        logger("org.apache.pekko").setLevel(Level.INFO);
    }

    public static boolean isDebug() {
        return logger("io.reverbs").isDebugEnabled();
    }

    /** For a command that reports failures in its own words. {@code --debug} wins. */
    public static void silence() {
        if (!isDebug()) {
            logger("io.reverbs").setLevel(Level.OFF);
            logger("org.apache.pekko").setLevel(Level.OFF);
        }
    }

    private static Logger logger(String name) {
        return (Logger) LoggerFactory.getLogger(name);
    }
}
