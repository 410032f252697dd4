package io.reverbs.benchmarks.harness;

import com.google.gson.Gson;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The client's handle on a {@link ServerMain}. The measuring thread owns it. */
final class ServerProcess implements AutoCloseable {
    private static final int ANSWER_SECONDS = 120;
    private static final String ENDED = "the server process ended before the run did";

    private final Gson gson = new Gson();
    /** An empty answer says that no more will come. */
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();

    private final Process process;

    ServerProcess(Subject subject, Trial trial, Consumer<Throwable> failure) throws IOException {
        process = Jvm.start(
                ServerMain.class,
                subject.serverFlags(),
                List.of(subject.getClass().getName(), gson.toJson(trial)));
        Thread.ofPlatform().name("server-output").daemon().start(() -> {
            try {
                process.inputReader().lines().forEach(this::receive);
            } finally {
                answers.add(Optional.empty());
                failure.accept(new RunFailure(ENDED));
            }
        });
    }

    String address() throws IOException, InterruptedException {
        return status().address();
    }

    ServerMain.Status status() throws IOException, InterruptedException {
        process.getOutputStream().write('?');
        process.getOutputStream().flush();
        Optional<String> answer = answers.poll(ANSWER_SECONDS, TimeUnit.SECONDS);
        if (answer == null) {
            throw new RunFailure("the server process did not answer within " + ANSWER_SECONDS + " s");
        }
        return gson.fromJson(answer.orElseThrow(() -> new RunFailure(ENDED)), ServerMain.Status.class);
    }

    private void receive(String line) {
        if (line.startsWith(ServerMain.MARK)) {
            answers.add(Optional.of(line.substring(ServerMain.MARK.length())));
        } else {
            System.err.println(line);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            process.getOutputStream().close();
        } finally {
            process.onExit()
                    .completeOnTimeout(process, 2L * ServerMain.CLOSE_SECONDS, TimeUnit.SECONDS)
                    .join()
                    .toHandle()
                    .destroyForcibly();
        }
    }
}
