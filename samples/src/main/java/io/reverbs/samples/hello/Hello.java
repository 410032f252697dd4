package io.reverbs.samples.hello;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Reverbs;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.util.ByteString;
import picocli.CommandLine.Command;

/** Two actor systems, which could as well be on two hosts, exchange a request and its reply. */
@Command(name = "hello", description = "Send one request between two actor systems, and print the reply.")
public final class Hello implements Runnable {
    @Override
    public void run() {
        Config config = ConfigFactory.load("io/reverbs/samples/loopback");
        ActorSystem serverSystem = ActorSystem.create("server", config);
        ActorSystem clientSystem = ActorSystem.create("client", config);
        try {
            Engine server = Reverbs.get(serverSystem).engine();
            ByteString greeting = ByteString.fromString("Hello, ");
            server.bind(
                    "greeter",
                    Handlers.answering((_, name) -> CompletableFuture.completedStage(greeting.concat(name))));

            ByteString reply = Reverbs.get(clientSystem)
                    .engine()
                    .connect(server.address(), "greeter")
                    .thenCompose(session -> session.request(ByteString.fromString("world")))
                    .toCompletableFuture()
                    .join();
            System.out.println(reply.utf8String());
        } finally {
            clientSystem.terminate();
            serverSystem.terminate();
        }
    }
}
