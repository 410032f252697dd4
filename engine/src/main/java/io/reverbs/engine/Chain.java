package io.reverbs.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Remote accesses that take effect in order, and a notice that is delivered only if all of them did:
 * {@code Chain.start().write(header, at).write(body, at.plus(64)).thenNotify(key)}. Immutable.
 *
 * @param notice an ordinary message, which keeps its place among the session's others
 */
public record Chain(List<Link> links, Optional<Payload> notice) {
    /** One step of a chain. */
    public sealed interface Link {
        RemoteAddress remote();
    }

    /** Copies {@code local} to the peer. */
    public record Write(BufferSlice local, RemoteAddress remote) implements Link {}

    /** Fills {@code local} from the peer. What follows waits for the data. */
    public record Read(RemoteAddress remote, BufferSlice local) implements Link {}

    /** Adds to a counter of the peer's. What follows waits for it. */
    public record Add(RemoteAddress remote, long delta) implements Link {}

    public Chain {
        links = List.copyOf(links);
    }

    public static Chain start() {
        return new Chain(List.of(), Optional.empty());
    }

    public Chain write(BufferSlice from, RemoteAddress to) {
        return then(new Write(from, to));
    }

    public Chain read(RemoteAddress from, BufferSlice into) {
        return then(new Read(from, into));
    }

    public Chain add(RemoteAddress counter, long delta) {
        return then(new Add(counter, delta));
    }

    /** Ends the chain with a message. */
    public Chain thenNotify(Payload message) {
        requireOpenEnded();
        return new Chain(links, Optional.of(message));
    }

    private Chain then(Link link) {
        requireOpenEnded();
        List<Link> longer = new ArrayList<>(links);
        longer.add(link);
        return new Chain(longer, notice);
    }

    private void requireOpenEnded() {
        if (notice.isPresent()) {
            throw new IllegalStateException("A notice ends its chain");
        }
    }
}
