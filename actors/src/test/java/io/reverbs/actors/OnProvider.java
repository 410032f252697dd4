package io.reverbs.actors;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;

/** Tests that run on a real provider, in actor systems that last as long as their class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OnProvider {
    private final List<Node> nodes = new ArrayList<>();

    /** The settings that choose it. Skips the class if the host lacks it. */
    protected abstract String provider();

    protected final Node newNode() {
        provider(); // Before anything is started.
        nodes.add(new Node());
        return nodes.getLast();
    }

    @AfterAll
    protected final void stopNodes() {
        nodes.forEach(Node::close);
    }
}
