package io.reverbs.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeasurementTest {
    @Test
    void aSoundRunReportsTheFiguresOfBothSides() throws Exception {
        Result result = new Mirror().run(trial("sound", Workload.LATENCY, 30));

        assertThat(result.figures()).containsEntry("from_server", 1.0).containsEntry("from_client", 2.0);
        assertThat(result.figures().get("ops_per_s")).isPositive();
        assertThat(Result.fromJson(result.trial(), result.toJson())).isEqualTo(result);
    }

    @ParameterizedTest
    @CsvSource({"lose, expected message 0", "double, expected message 1", "corrupt, expected message 0"})
    void aLostDoubledOrCorruptReplyFailsTheRun(String fault, String message) {
        assertThatThrownBy(() -> new Mirror().run(trial(fault, Workload.RATE, 30)))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining(message);
    }

    @Test
    void aLostReplyThatNothingFollowsFailsTheRun() {
        assertThatThrownBy(() -> new Mirror().run(trial("lose", Workload.LATENCY, 0.1)))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining("a message was lost");
    }

    private static Trial trial(String fault, Workload workload, double patience) {
        return new Trial(fault, workload, Api.LOOP, 64, workload.depth(), 1, 0, new Trial.Timing(0, 0.3, patience));
    }

    /** Answers its own requests, and does to the first reply what the subject's name says. */
    public static final class Mirror implements Subject {
        @Override
        public Server serve(Trial trial, Consumer<Throwable> failure) {
            return new Server("", () -> {}, Map.of("from_server", 1.0));
        }

        @Override
        public Closeable connect(Trial trial, String address, Load load) {
            Window window = load.open();
            load.report("from_client", () -> 2);
            var thread = Executors.newSingleThreadScheduledExecutor();
            Runnable pass = () -> {
                try {
                    for (int due = window.due(); due > 0; due--) {
                        long sequence = window.next();
                        answer(window, sequence, sequence == 0 ? trial.subject() : "sound");
                    }
                } catch (RunFailure cause) {
                    load.fail(cause);
                }
            };
            var passes = thread.scheduleWithFixedDelay(pass, 0, 1, TimeUnit.MILLISECONDS);
            return () -> {
                passes.cancel(false);
                thread.close();
            };
        }

        private static void answer(Window window, long sequence, String fault) {
            var reply = MemorySegment.ofArray(new byte[Payload.REPLY_BYTES]);
            Payload.REPLY.write(reply, 0, sequence);
            switch (fault) {
                case "lose" -> {
                    return;
                }
                case "double" -> window.reply(reply, 0, Payload.REPLY_BYTES);
                case "corrupt" -> reply.set(ValueLayout.JAVA_BYTE, 40, (byte) 0);
                default -> {}
            }
            window.reply(reply, 0, Payload.REPLY_BYTES);
        }
    }
}
