package io.reverbs.samples.store;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;

/**
 * Decides how a node gets into the one cluster. Pekko's seed nodes cannot form a cluster while the first is down, so
 * here any majority can: its lowest node founds it. Should two be founded at once, the lesser gives way.
 */
sealed interface Formation {
    record Stay() implements Formation {}

    /** Founds a cluster if {@code node} is the node itself. */
    record Join(String node) implements Formation {}

    /** Leaves for a rival cluster. */
    record GiveWay() implements Formation {}

    /**
     * What a node with the view {@code own} does next.
     *
     * @param peers the views of the other nodes that answered
     * @param size how many nodes are configured
     */
    static Formation next(NodeStatus.View own, Collection<NodeStatus.View> peers, int size) {
        Comparator<NodeStatus.View> bestFirst = Comparator.comparingInt(
                        (NodeStatus.View view) -> -view.members().size())
                .thenComparing(view -> view.nodes().getFirst());
        Optional<NodeStatus.View> best = peers.stream()
                .filter(peer -> peer.isUp() && Collections.disjoint(peer.nodes(), own.nodes()))
                .min(bestFirst);
        if (!own.members().isEmpty()) {
            return best.filter(rival -> bestFirst.compare(rival, own) < 0).isPresent() ? new GiveWay() : new Stay();
        }
        if (best.isPresent()) {
            return new Join(best.get().self());
        }
        boolean founder = peers.size() + 1 > size / 2
                && peers.stream()
                        .allMatch(peer -> peer.members().isEmpty() && own.self().compareTo(peer.self()) < 0);
        return founder ? new Join(own.self()) : new Stay();
    }
}
