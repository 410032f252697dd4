package io.reverbs.benchmarks.harness;

import com.google.gson.Gson;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * The server process. It prints its {@link Status} for each byte on standard input, and ends when that input does,
 * which is also what happens when its parent dies.
 */
final class ServerMain {
    /** Sets our lines apart from whatever the JVM's own flags print. */
    static final String MARK = "server-status ";

    static final int CLOSE_SECONDS = 5;

    record Status(String address, Usage usage, Map<String, Double> figures) {}

    private ServerMain() {}

    /** Takes the subject's class name, and the trial as JSON. */
    public static void main(String[] arguments) {
        try {
            var gson = new Gson();
            Subject subject = Class.forName(arguments[0])
                    .asSubclass(Subject.class)
                    .getConstructor()
                    .newInstance();
            Subject.Server server = subject.serve(gson.fromJson(arguments[1], Trial.class), ServerMain::fail);
            while (System.in.read() >= 0) {
                System.out.println(
                        MARK + gson.toJson(new Status(server.address(), Usage.ofThisProcess(), server.figures())));
            }
            CompletableFuture.delayedExecutor(CLOSE_SECONDS, TimeUnit.SECONDS).execute(() -> System.exit(1));
            server.resources().close();
            System.exit(0);
        } catch (Throwable cause) {
            fail(cause);
        }
    }

    private static void fail(Throwable cause) {
        LoggerFactory.getLogger(ServerMain.class).error("The server failed", cause);
        System.exit(1);
    }
}
