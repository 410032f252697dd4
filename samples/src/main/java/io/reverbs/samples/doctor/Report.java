package io.reverbs.samples.doctor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the doctor found, in the shape of its JSON.
 *
 * @param provider null if the settings are wrong
 * @param device null, like {@code gid}, unless an RDMA device would be used
 */
record Report(
        boolean healthy,
        @Nullable String provider,
        @Nullable String device,
        @Nullable String gid,
        List<Finding> findings) {
    enum Verdict {
        OK,
        /** Worth knowing, and no cause to fail. */
        NOTE,
        PROBLEM
    }

    /** @param text for a note or a problem, it says what to do */
    record Finding(Verdict verdict, String topic, String text) {
        @Override
        public String toString() {
            return "%-8s%-15s%s".formatted(verdict, topic, text);
        }
    }
}
