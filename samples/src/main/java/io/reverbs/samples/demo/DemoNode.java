package io.reverbs.samples.demo;

import io.reverbs.samples.Failures;
import io.reverbs.samples.Logs;
import io.reverbs.samples.store.StoreConfig;
import io.reverbs.samples.store.StoreNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * A node that lives only as long as the demo. Its standard input is a pipe from the demo, which ends however the demo
 * does, even by {@code kill -9}. Each orphan removes the scratch folder, so the last leaves nothing.
 */
public final class DemoNode {
    /** The line of standard output that says the node has started. Any other says why it has not. */
    static final String STARTED = "started";

    private DemoNode() {}

    /** Takes the scratch folder, the node's configuration and its data folder. */
    public static void main(String[] args) throws IOException {
        if (Boolean.getBoolean("demo.debug")) {
            Logs.debug();
        }
        try {
            StoreNode.start(StoreConfig.read(Path.of(args[1])), Path.of(args[2]));
            System.out.println(STARTED);
        } catch (Exception failure) {
            System.out.println(Failures.describe(failure).replace('\n', ' '));
        }
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
            Folders.delete(Path.of(args[0]));
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
