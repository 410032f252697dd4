package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.EIO;
import static io.reverbs.verbs.VerbsException.ENOMEM;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.RequestBatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** Posts chains to one work queue, from one thread at a time. */
final class Poster {
    final Gate gate = new Gate();
    private final NativeFunction post;
    /** Where the driver leaves the address of the first request that it refused. */
    private final MemorySegment refused = Arena.ofAuto().allocate(JAVA_LONG);

    private final long refusedAddress = refused.address();

    Poster(NativeFunction post) {
        this.post = post;
    }

    /** The code of a data-path call, made without capturing errno. A bare -1 names none. */
    static int errnoOf(int returned) {
        return returned == -1 ? EIO : Math.abs(returned);
    }

    void post(Resource queue, RequestBatch batch) {
        post(queue, batch, 0, batch.size());
    }

    /** The chain must end before {@code to}. */
    void post(Resource queue, RequestBatch batch, int from, int to) {
        int code;
        gate.enter();
        try {
            long handle = queue.handle();
            code = from == to ? 0 : post.direct(handle, batch.address(from), refusedAddress, 0);
        } finally {
            gate.leave();
            Reference.reachabilityFence(batch);
        }
        if (code != 0) {
            throw refusal(errnoOf(code), batch, to);
        }
    }

    /** A refusal that needs no call. */
    PostException refusal(String detail) {
        return new PostException(post.name(), EINVAL, detail, 0);
    }

    private PostException refusal(int errno, RequestBatch batch, int end) {
        long request = refused.get(JAVA_LONG, 0);
        refused.set(JAVA_LONG, 0, 0);
        // A driver that names no request has queued them all, and failed to tell the device.
        int accepted = request == 0 ? end : batch.indexOf(request);
        String cause = errno == ENOMEM ? "the queue is full" : Libc.describe(errno);
        return new PostException(post.name(), errno, cause + " after " + accepted + " of " + batch.size(), accepted);
    }
}
