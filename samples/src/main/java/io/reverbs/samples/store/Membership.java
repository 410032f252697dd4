package io.reverbs.samples.store;

import io.reverbs.engine.EngineAddress;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's place in Pekko Cluster. One thread calls {@link #step}, and any may read. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Cluster cluster;
    private final EngineAddress self;
    private final List<EngineAddress> configured;
    private final Peers peers;
    private String logged = "";

    Membership(ActorSystem system, EngineAddress self, List<EngineAddress> configured, Peers peers) {
        this.cluster = Cluster.get(system);
        this.self = self;
        this.configured = configured;
        this.peers = peers;
    }

    NodeStatus.View view() {
        ClusterEvent.CurrentClusterState state = cluster.state();
        List<NodeStatus.Member> members = StreamSupport.stream(
                        state.getMembers().spliterator(), false)
                .map(member -> new NodeStatus.Member(
                        nameOf(member),
                        member.status().toString(),
                        !state.getUnreachable().contains(member)))
                .toList();
        return new NodeStatus.View(StoreConfig.nameOf(self), members);
    }

    /** The other members that are reachable. */
    List<EngineAddress> others() {
        return view().members().stream()
                .filter(NodeStatus.Member::reachable)
                .map(member -> StoreConfig.addressOf(member.node(), self.name()))
                .filter(node -> !node.equals(self))
                .toList();
    }

    void step() throws InterruptedException {
        NodeStatus.View view = view();
        log(view);
        List<EngineAddress> outside = configured.stream()
                .filter(node -> !node.equals(self) && !view.nodes().contains(StoreConfig.nameOf(node)))
                .toList();
        var views = new Poll<>(outside, node -> peers.ask(node, Query.VIEW, "")).gather(1);
        switch (Formation.next(view(), views.values(), configured.size())) {
            case Formation.Stay() -> {}
            case Formation.Join(String node) ->
                cluster.join(AddressFromURIString.parse(
                        StoreConfig.addressOf(node, self.name()).system()));
            case Formation.GiveWay() -> cluster.down(cluster.selfAddress());
        }
    }

    private void log(NodeStatus.View view) {
        String members = view.describe();
        if (!members.equals(logged)) {
            LOG.info("Members: {}", members);
            logged = members;
        }
    }

    private static String nameOf(Member member) {
        return member.address().getHost().orElseThrow() + ":"
                + member.address().getPort().orElseThrow();
    }
}
