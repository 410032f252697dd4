package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RegionAllocator;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionHandler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ActorSystem;
import org.junit.jupiter.api.Test;

/** The examples of {@code docs/memory.md} and {@code docs/security.md}. */
class MemoryExamplesTest extends TwoEngines {
    @Test
    void aPeerReadsAGrantWhoseBufferWasReleased() {
        CompletableFuture<RemoteAddress> address = new CompletableFuture<>();
        connect("", _ -> new SessionHandler() {
            @Override
            public void onMessage(LoopSession loop, Message message) {
                address.complete(RemoteAddress.fromBytes(message.toByteArray()));
            }
        });
        Engine engine = client;

        try (Buffer buffer = engine.lease(4096).toCompletableFuture().join()) {
            buffer.putLong(0, 42);
            session.grant(buffer.all(), GrantTerms.READ.withExpiry(Duration.ofSeconds(30)))
                    .thenCompose(
                            grant -> session.send(Payload.of(grant.address().toBytes())));
        } // The grant keeps the memory until it ends.

        try (Buffer copy = await(server.lease(8))) {
            await(accepted.read(await(address), copy.all()));
            assertThat(copy.getLong(0)).isEqualTo(42);
        }
    }

    @Test
    void aGrantIsLaidOut() {
        RemoteAddress grant = new RemoteAddress(1, 1, 1 << 20, 0);

        RegionAllocator layout = RegionAllocator.over(grant).reserve(0, 4096); // A header that ranges step over.
        RemoteAddress index = layout.allocate(65_536, 4096).in(grant);
        try (var _ = layout.scope()) {
            RemoteAddress scratch = layout.allocate(200).in(grant);
            assertThat(scratch).isEqualTo(index.plus(65_536));
        } // The scratch range is free again.

        assertThat(layout.position()).isEqualTo(4096 + 65_536);
    }

    @Test
    void aSecretIsSetInCode() {
        ActorSystem system = node.system;
        String secret = "from the service's own vault";

        ReverbsSettings shared = ReverbsSettings.create(system.settings().config());
        ReverbsSettings settings = shared.with("security.secrets.default", secret);

        assertThat(settings.security().secrets()).containsEntry("default", secret);
    }
}
