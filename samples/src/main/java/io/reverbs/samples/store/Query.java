package io.reverbs.samples.store;

import com.google.gson.Gson;
import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.util.ByteString;

/**
 * A small request that a node answers beside its transfers: a name and an argument go out, and JSON comes back.
 *
 * @param <T> the answer
 */
record Query<T>(String name, Class<T> answer) {
    static final String SERVICE = "blobs";

    static final Query<NodeStatus> STATUS = new Query<>("status", NodeStatus.class);
    static final Query<NodeStatus.View> VIEW = new Query<>("view", NodeStatus.View.class);
    static final Query<long[]> SUMMARY = new Query<>("summary", long[].class);
    /** Takes a bucket. */
    static final Query<Blob[]> LIST = new Query<>("list", Blob[].class);
    /** Takes a digest. */
    static final Query<Boolean> HAS = new Query<>("has", Boolean.class);
    /** Takes a digest, and is answered as soon as the check has begun. */
    static final Query<Boolean> VERIFY = new Query<>("verify", Boolean.class);

    private static final Gson JSON = new Gson();

    /** A node's way to answer one query. */
    record Answering(String name, Function<String, ?> answer) {}

    CompletionStage<T> ask(Session session, Object argument) {
        return session.request(ByteString.fromString(name + " " + argument))
                .thenApply(reply -> JSON.fromJson(reply.utf8String(), answer));
    }

    /** @param function takes the argument, and may block */
    Answering answeredBy(Function<String, T> function) {
        return new Answering(name, function);
    }

    static Acceptor serve(Answering... queries) {
        var byName = Stream.of(queries).collect(Collectors.toMap(Answering::name, Answering::answer));
        return Handlers.answering((_, request) -> {
            String[] words = request.utf8String().split(" ", 2);
            Function<String, ?> answer = byName.get(words[0]);
            if (answer == null || words.length < 2) {
                throw new IllegalArgumentException("This node knows no such query");
            }
            return CompletableFuture.supplyAsync(
                    () -> ByteString.fromString(JSON.toJson(answer.apply(words[1]))), Thread::startVirtualThread);
        });
    }
}
