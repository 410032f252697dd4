package io.reverbs.actors;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.ibverbs.IbverbsProvider;

/** For the tests that need a device. */
public final class SoftRoce {
    private SoftRoce() {}

    /** The setting that chooses the device. Skips the test, with the reason, if there is none. */
    public static String provider() {
        var problem = new IbverbsProvider(ReverbsSettings.defaults().ibverbs())
                .survey()
                .problem();
        assumeTrue(problem.isEmpty(), () -> problem.orElseThrow().getMessage());
        return "provider = ibverbs";
    }
}
