package io.reverbs.actors.endpoint;

import io.reverbs.engine.EngineAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.receptionist.Receptionist;
import org.apache.pekko.actor.typed.receptionist.ServiceKey;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;

/**
 * Finds engines through Pekko Cluster. Any thread may use it. Only this class needs {@code pekko-cluster} on the class
 * path, and service keys reach other nodes only with {@code pekko-cluster-typed}.
 *
 * <p>Lists are sorted, so that nodes with the same view agree on them, and include this node if it qualifies.
 */
public final class ClusterPeers {
    private final ActorSystem<Void> system;
    private final Cluster cluster;
    private final String engineName;

    private ClusterPeers(ClassicActorSystemProvider system, String engineName) {
        this.system = Adapter.toTyped(system.classicSystem());
        this.cluster = Cluster.get(system);
        this.engineName = engineName;
    }

    /** Finds, on each node, the engine whose {@code reverbs.name} is {@code engineName}. */
    public static ClusterPeers create(ClassicActorSystemProvider system, String engineName) {
        return new ClusterPeers(system, engineName);
    }

    public EngineAddress of(Member member) {
        return at(member.address());
    }

    /** The engine on the node where {@code actor} runs. */
    public EngineAddress of(ActorRef<?> actor) {
        Address node = actor.path().address();
        return at(node.hasLocalScope() ? cluster.selfAddress() : node);
    }

    /** On the members that are up and reachable now. */
    public List<EngineAddress> all() {
        return members(_ -> true);
    }

    /** On those of {@link #all} that have the role. */
    public List<EngineAddress> withRole(String role) {
        return members(member -> member.hasRole(role));
    }

    /** On the reachable nodes where an actor is registered with the receptionist under {@code key}. */
    public <T> CompletionStage<List<EngineAddress>> find(ServiceKey<T> key, Duration timeout) {
        return AskPattern.<Receptionist.Command, Receptionist.Listing>ask(
                        system.receptionist(), replyTo -> Receptionist.find(key, replyTo), timeout, system.scheduler())
                .thenApply(listing -> of(listing, key));
    }

    /** The engines of a listing, for an actor that subscribes to the receptionist itself. */
    public <T> List<EngineAddress> of(Receptionist.Listing listing, ServiceKey<T> key) {
        return listing.getServiceInstances(key).stream()
                .map(this::of)
                .distinct()
                .sorted()
                .toList();
    }

    private List<EngineAddress> members(Predicate<Member> wanted) {
        var state = cluster.state();
        Set<Member> unreachable = state.getUnreachable();
        return StreamSupport.stream(state.getMembers().spliterator(), false)
                .filter(member -> member.status().equals(MemberStatus.up()) && !unreachable.contains(member))
                .filter(wanted)
                .map(this::of)
                .sorted()
                .toList();
    }

    private EngineAddress at(Address node) {
        return new EngineAddress(node.toString(), engineName);
    }
}
