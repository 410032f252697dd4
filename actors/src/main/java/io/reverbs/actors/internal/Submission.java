package io.reverbs.actors.internal;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Payload;
import io.reverbs.engine.internal.memory.Lease;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Makes a caller's bytes safe to carry to a loop: buffers are leased a second time, and whatever else could change is
 * copied. {@link #release} when the loop has taken them.
 */
class Submission {
    private @Nullable List<Buffer> leases;
    private long heapBytes;

    public final long heapBytes() {
        return heapBytes;
    }

    final BufferSlice keep(BufferSlice slice) {
        if (!(slice.buffer() instanceof Lease lease)) {
            throw new IllegalArgumentException("The buffer was not leased from an engine");
        }
        if (leases == null) {
            leases = new ArrayList<>(1);
        }
        leases.add(lease.share());
        return leases.getLast().slice(slice.offset(), slice.length());
    }

    final Payload keep(Payload payload, int maxSize) {
        long length = payload.length();
        if (length > maxSize) {
            throw OperationException.refused(
                    Cause.TOO_LARGE, length + " bytes exceed reverbs.session.max-message-size = " + maxSize);
        }
        if (payload instanceof BufferSlice slice) {
            return keep(slice);
        }
        heapBytes += length;
        if (payload instanceof BytesPayload) {
            return payload;
        }
        byte[] copy = new byte[(int) length];
        payload.copyTo(0, copy, 0, copy.length);
        return new BytesPayload(ByteString.fromArrayUnsafe(copy));
    }

    final Chain keep(Chain chain, int maxSize) {
        List<Chain.Link> links = chain.links().stream()
                .<Chain.Link>map(link -> switch (link) {
                    case Chain.Write write -> new Chain.Write(keep(write.local()), write.remote());
                    case Chain.Read read -> new Chain.Read(read.remote(), keep(read.local()));
                    case Chain.Add add -> add;
                })
                .toList();
        return new Chain(links, chain.notice().map(notice -> keep(notice, maxSize)));
    }

    final void release() {
        if (leases != null) {
            leases.forEach(Buffer::release);
            leases = null;
        }
    }
}
