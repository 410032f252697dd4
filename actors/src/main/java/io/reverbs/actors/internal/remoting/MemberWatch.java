package io.reverbs.actors.internal.remoting;

import io.reverbs.actors.internal.Environment.Inbox;
import java.util.Collection;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.Props;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.UniqueAddress;

/** Tells an actor system's engines when another node is removed from its cluster. */
final class MemberWatch extends AbstractActor {
    private final Collection<Inbox> engines;
    private final Cluster cluster = Cluster.get(getContext().getSystem());

    MemberWatch(Collection<Inbox> engines) {
        this.engines = engines;
    }

    static Props props(Collection<Inbox> engines) {
        return Props.create(MemberWatch.class, engines);
    }

    @Override
    public void preStart() {
        cluster.subscribe(getSelf(), ClusterEvent.initialStateAsEvents(), ClusterEvent.MemberRemoved.class);
    }

    @Override
    public Receive createReceive() {
        return receiveBuilder()
                .match(ClusterEvent.MemberRemoved.class, removed -> {
                    UniqueAddress node = removed.member().uniqueAddress();
                    engines.forEach(
                            engine -> engine.onMemberRemoved(node.address().toString(), (int) node.longUid()));
                })
                .build();
    }
}
