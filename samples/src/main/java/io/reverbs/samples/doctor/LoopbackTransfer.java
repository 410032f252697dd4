package io.reverbs.samples.doctor;

import static java.util.concurrent.CompletableFuture.completedStage;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Reverbs;
import io.reverbs.actors.Session;
import io.reverbs.config.ProviderChoice;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.RemoteAddress;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.util.ByteString;

/** Moves bytes between two engines of this process. No remoting runs, and nothing listens but on 127.0.0.1. */
final class LoopbackTransfer {
    private static final int BYTES = 256 * 1024;
    private static final String SERVICE = "doctor";
    private static final String CONFINED = """
            soft { host = "127.0.0.1", port = 0 }
            pairing = direct
            """;
    /** So that both engines fit in the locked memory that one needs with the defaults. */
    private static final String SMALL = "loop { receive-depth = 16, send-packets = 8 }, memory.slab-size = 512KiB";

    private LoopbackTransfer() {}

    static String run(ReverbsSettings settings) {
        Config local =
                ConfigFactory.parseString("pekko { actor.provider = local, loglevel = OFF, stdout-loglevel = OFF }");
        ActorSystem system = ActorSystem.create("doctor", local.withFallback(ConfigFactory.defaultReference()));
        try {
            Reverbs reverbs = Reverbs.get(system);
            if (settings.provider() == ProviderChoice.IBVERBS) {
                // Shows that the device and the locked-memory limit allow the queues that the settings ask for.
                await(reverbs.start(settings.withOverrides(CONFINED)).stop());
            }
            ReverbsSettings trial = trial(settings);
            exchange(reverbs.start(trial.withName("client")), reverbs.start(trial.withName("server")));
            return "a request, a write and a read of " + BYTES / 1024 + " KiB came back intact";
        } finally {
            system.terminate();
            await(system.getWhenTerminated());
        }
    }

    /** Takes only the way to the device, so that a service's tight limits and deadlines do not fail the test. */
    static ReverbsSettings trial(ReverbsSettings settings) {
        Config given = settings.config();
        Config path = given.withOnlyPath("provider")
                .withFallback(given.withOnlyPath("ibverbs").withoutPath("ibverbs.rdma-cm-port"))
                .withFallback(given.withOnlyPath("queue-pair"));
        return ReverbsSettings.create(path.atKey("reverbs")).withOverrides(CONFINED + SMALL);
    }

    private static void exchange(Engine client, Engine server) {
        byte[] sent = new byte[BYTES];
        new Random().nextBytes(sent);
        server.bind(SERVICE, Handlers.answering((_, request) -> completedStage(request)));
        Session session = await(client.connect(server.address(), SERVICE));
        check("reply", sent, await(session.request(ByteString.fromArray(sent))).toArray());

        try (Buffer remote = await(server.lease(BYTES));
                Buffer source = await(client.lease(BYTES));
                Buffer target = await(client.lease(BYTES))) {
            RemoteAddress granted = await(server.sessions().getFirst().grant(remote.all(), GrantTerms.READ_WRITE))
                    .address();
            source.put(0, sent, 0, BYTES);
            await(session.write(source.all(), granted));
            await(session.read(granted, target.all()));
            byte[] read = new byte[BYTES];
            target.get(0, read, 0, BYTES);
            check("read", sent, read);
        }
        await(session.close());
    }

    private static void check(String what, byte[] sent, byte[] received) {
        if (!Arrays.equals(sent, received)) {
            throw new IllegalStateException("the " + what + " differs at byte " + Arrays.mismatch(sent, received));
        }
    }

    /** Every operation has a deadline of its own. */
    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
