package io.reverbs.manual;

import static java.util.concurrent.CompletableFuture.completedStage;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Reverbs;
import io.reverbs.actors.Session;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.util.ByteString;

class Hello {
    static void main() {
        ActorSystem system = ActorSystem.create("hello");
        try {
            Engine server = Reverbs.get(system).engine();
            server.bind("echo", Handlers.answering((_, request) -> completedStage(request)));

            Engine client = Reverbs.get(system).start(server.settings().withName("client"));
            Session session = client.connect(server.address(), "echo")
                    .toCompletableFuture()
                    .join();

            session.breakLane(0); // The queue pair dies. The session does not.
            ByteString reply = session.request(ByteString.fromString("Hello, RDMA"))
                    .toCompletableFuture()
                    .join();
            IO.println(reply.utf8String());
        } finally {
            system.terminate();
        }
    }
}
