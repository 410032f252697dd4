package io.reverbs.samples.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.samples.store.NodeStatus.View;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FormationTest {
    @Test
    void theLowestOfAnyMajorityFoundsTheCluster() {
        assertThat(next(view("b"), view("c"))).isEqualTo(new Formation.Join("b"));
        assertThat(next(view("c"), view("b"))).isEqualTo(new Formation.Stay());
    }

    @Test
    void aNodeAloneFoundsNothing() {
        assertThat(next(view("a"))).isEqualTo(new Formation.Stay());
    }

    @Test
    void theLowestNodeJoinsAClusterThatExists() {
        assertThat(next(view("a"), view("b"), view("c", "a", "c"))).isEqualTo(new Formation.Join("c"));
    }

    @Test
    void ofTwoClustersExactlyOneGivesWay() {
        assertThat(next(view("a", "a"), view("b", "b", "c"))).isEqualTo(new Formation.GiveWay());
        assertThat(next(view("b", "b", "c"), view("a", "a"))).isEqualTo(new Formation.Stay());
        assertThat(next(view("b", "b"), view("a", "a"))).isEqualTo(new Formation.GiveWay());
        assertThat(next(view("a", "a"), view("b", "b"))).isEqualTo(new Formation.Stay());
    }

    @Test
    void aMemberThatIsBehindOnGossipIsNoRival() {
        assertThat(next(view("b", "a", "b"), view("c", "a", "b", "c"))).isEqualTo(new Formation.Stay());
    }

    private static Formation next(View own, View... peers) {
        return Formation.next(own, List.of(peers), 3);
    }

    private static View view(String self, String... members) {
        return new View(
                self,
                Stream.of(members)
                        .map(node -> new NodeStatus.Member(node, "Up", true))
                        .toList());
    }
}
