package io.reverbs.samples.store.cli;

import static io.reverbs.samples.Progress.bytes;

import io.reverbs.actors.SessionStatus;
import io.reverbs.samples.store.NodeStatus;
import io.reverbs.samples.store.StoreClient;
import io.reverbs.samples.store.StoreConfig;
import java.io.IOException;
import java.util.StringJoiner;
import picocli.CommandLine.Command;

/** {@code reverbs status}. */
@Command(
        name = "status",
        description = "Show members, sessions, lanes, generations and pools. Exits 0 if the cluster can take a put.")
public final class StatusCommand extends ClientCommand {
    @Override
    void run(StoreClient client) throws IOException, InterruptedException {
        StoreClient.Report report = client.status();
        report.nodes().forEach(StatusCommand::print);
        report.silent().forEach(reason -> System.out.println("node " + reason));
        if (report.nodesUp() < StoreConfig.COPIES) {
            throw new IOException("the cluster is not ready: a put needs " + StoreConfig.COPIES
                    + " nodes up, and it has " + report.nodesUp());
        }
        System.out.println("ready: " + report.nodesUp() + " nodes are up");
    }

    private static void print(NodeStatus node) {
        NodeStatus.Disk disk = node.disk();
        NodeStatus.Pool pool = node.pool();
        System.out.println("node " + node.view().self() + ", provider " + node.provider());
        System.out.println("  members  " + node.view().describe());
        System.out.println("  disk     " + disk.blobs() + " blobs, " + bytes(disk.bytes()) + "; "
                + bytes(disk.freeBytes()) + " free");
        System.out.println("  pool     " + bytes(pool.registeredBytes()) + " registered, " + bytes(pool.leasedBytes())
                + " leased in " + pool.buffers() + " buffers, " + bytes(pool.stagingBytes()) + " of staging");
        for (NodeStatus.Link session : node.sessions()) {
            StringJoiner lanes = new StringJoiner(", ");
            for (int index = 0; index < session.lanes().size(); index++) {
                SessionStatus.Lane lane = session.lanes().get(index);
                lanes.add("lane " + index + (lane.up() ? " up" : " down") + " at generation " + lane.generation());
            }
            System.out.println("  session  " + session.id() + (session.outgoing() ? " to " : " from ") + session.peer()
                    + ": " + lanes);
        }
    }
}
