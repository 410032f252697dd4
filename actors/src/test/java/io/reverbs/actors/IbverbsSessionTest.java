package io.reverbs.actors;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import org.junit.jupiter.api.Tag;

@Tag("softroce")
class IbverbsSessionTest extends SessionContract {
    @Override
    String provider() {
        var problem = new IbverbsProvider(ReverbsSettings.defaults().ibverbs())
                .survey()
                .problem();
        assumeTrue(problem.isEmpty(), () -> problem.orElseThrow().getMessage());
        return "provider = ibverbs";
    }
}
