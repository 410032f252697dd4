package io.reverbs.samples.store;

import io.reverbs.actors.Engine;
import io.reverbs.actors.EngineStats;
import io.reverbs.actors.Session;
import io.reverbs.actors.SessionStatus;
import io.reverbs.engine.SessionInfo;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a node says of itself. */
public record NodeStatus(String provider, View view, Disk disk, Pool pool, List<Link> sessions) {
    /** The cluster as {@code self} sees it. It has no members until the node has joined. Nodes are host:port. */
    public record View(String self, List<Member> members) {
        public boolean isUp() {
            return members.stream()
                    .anyMatch(member ->
                            member.node().equals(self) && member.status().equals("Up"));
        }

        public String describe() {
            return members.isEmpty()
                    ? "none, until a majority of the nodes runs"
                    : members.stream()
                            .map(member -> member.node() + " " + member.status()
                                    + (member.reachable() ? "" : " (unreachable)"))
                            .collect(Collectors.joining(", "));
        }

        /** Sorted. */
        List<String> nodes() {
            return members.stream().map(Member::node).sorted().toList();
        }
    }

    /** The status is Pekko's word: Joining, Up, Leaving, Down and so on */
    public record Member(String node, String status, boolean reachable) {}

    public record Disk(long blobs, long bytes, long freeBytes) {}

    public record Pool(long registeredBytes, long leasedBytes, long stagingBytes, int buffers) {}

    public record Link(String id, String peer, boolean outgoing, List<SessionStatus.Lane> lanes) {}

    /** Blocks while it asks each session. */
    static NodeStatus of(Engine engine, View view, Disk disk) {
        EngineStats stats = engine.stats();
        Pool pool = new Pool(stats.registeredBytes(), stats.leasedBytes(), stats.stagingBytes(), stats.buffers());
        List<Link> sessions =
                engine.sessions().stream().flatMap(NodeStatus::unlessEnded).toList();
        return new NodeStatus(engine.provider(), view, disk, pool, sessions);
    }

    private static Stream<Link> unlessEnded(Session session) {
        SessionInfo info = session.info();
        String peer = StoreConfig.nameOf(info.peer());
        return session.status()
                .thenApply(status -> Stream.of(new Link(info.id(), peer, info.outgoing(), status.lanes())))
                .exceptionally(_ -> Stream.empty())
                .toCompletableFuture()
                .join();
    }
}
