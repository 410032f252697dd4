package io.reverbs.samples;

import java.io.Console;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One line on standard error that redraws itself. It shows only on a terminal. */
public final class Progress implements AutoCloseable {
    private static final String ERASE = "\r\033[K";
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private final boolean terminal =
            Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
    private final Supplier<String> line;
    private boolean closed;

    public Progress(Supplier<String> line) {
        this.line = line;
        if (terminal) {
            redraw();
        }
    }

    public static String of(long done, long total) {
        return (total == 0 ? 100 : done * 100 / total) + "%  " + bytes(done) + " of " + bytes(total);
    }

    public static String bytes(long count) {
        int power = Math.min((Long.SIZE - 1 - Long.numberOfLeadingZeros(count | 1)) / 10, UNITS.size());
        return power == 0
                ? count + " B"
                : String.format(Locale.ROOT, "%.1f %s", count / Math.pow(1024, power), UNITS.get(power - 1));
    }

    /** Prints a line that stays. */
    public synchronized void println(String text) {
        draw("");
        System.out.println(text);
    }

    @Override
    public synchronized void close() {
        draw("");
        closed = true;
    }

    private synchronized void redraw() {
        if (!closed) {
            draw(line.get());
            CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(this::redraw);
        }
    }

    private void draw(String text) {
        if (terminal && !closed) {
            System.err.print(ERASE + text);
        }
    }
}
