package io.reverbs.testkit.simulator;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import io.reverbs.engine.internal.loop.Receives;
import io.reverbs.testkit.internal.World;
import io.reverbs.testkit.internal.device.Card;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.apache.pekko.actor.ActorKilledException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A loop logs what it throws and goes on, so an error in the log that no injected fault explains is a violation. */
final class LogTap extends UnsynchronizedAppenderBase<ILoggingEvent> implements AutoCloseable {
    private final long thread = Thread.currentThread().threadId();
    private final World world;

    /** Listens to what the current thread logs. */
    LogTap(World world) {
        this.world = world;
        setContext(root().getLoggerContext());
        start();
        root().addAppender(this);
    }

    /** Leaves only errors, and only for the taps. */
    static void silenceLog() {
        root().getLoggerContext().reset();
        root().setLevel(Level.ERROR);
    }

    static String describe(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString().strip();
    }

    @Override
    public void close() {
        root().detachAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (Thread.currentThread().threadId() == thread && event.getLevel().isGreaterOrEqual(Level.ERROR)) {
            Throwable failure = event.getThrowableProxy() instanceof ThrowableProxy proxy ? proxy.getThrowable() : null;
            // A device is closed for a cause that is either a fault or an error of its own.
            if (!isInjected(failure) && !event.getFormattedMessage().contains("Closing the device")) {
                world.violation(event.getFormattedMessage() + (failure == null ? "" : "\n" + describe(failure)));
            }
        }
    }

    private static boolean isInjected(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof ActorKilledException
                        || failure instanceof Receives.AllLost
                        || Card.isInjected(failure)
                        || isInjected(failure.getCause()));
    }

    private static Logger root() {
        return (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    }
}
