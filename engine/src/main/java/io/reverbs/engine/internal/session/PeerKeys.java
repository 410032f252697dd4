package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.ProtocolViolation.require;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys to the peer's grants, for one generation of one lane. The peer offers each new grant's key on the first
 * lane; any other is asked for when it is first needed. So a rebuild costs the same however many grants there are.
 */
final class PeerKeys {
    record Key(long address, long length, int key, int access, boolean exclusive) {}

    private final Transmitter transmitter;
    private final Map<Long, Key> known = new LinkedHashMap<>();
    private final Map<Long, List<RemoteAccess>> asked = new LinkedHashMap<>();
    private long lastGrant;
    private @Nullable Key last;

    PeerKeys(Transmitter transmitter) {
        this.transmitter = transmitter;
    }

    /** The key for {@code access}; or null, and the access is handed back when the peer has answered. */
    @Nullable
    Key findOrAsk(RemoteAccess access) {
        if (last == null || lastGrant != access.grant) {
            lastGrant = access.grant;
            last = known.get(access.grant);
        }
        if (last == null && !access.awaitsKey) {
            if (!asked.containsKey(access.grant)) {
                transmitter.note(Wire.ASK, access.grant, 0, 0);
            }
            asked.computeIfAbsent(access.grant, _ -> new ArrayList<>()).add(access);
            access.awaitsKey = true;
        }
        return last;
    }

    /** Learns a key, or with null that there is none, and returns the accesses that waited to know. */
    List<RemoteAccess> answer(long grant, @Nullable Key key) {
        last = null;
        if (key == null) {
            known.remove(grant);
        } else {
            known.put(grant, key);
            require(known.size() <= Wire.MAX_GRANTS, "the peer offers too many keys");
        }
        List<RemoteAccess> waited = asked.isEmpty() ? null : asked.remove(grant);
        if (waited == null) {
            return List.of();
        }
        waited.forEach(access -> access.awaitsKey = false);
        return waited;
    }

    /** Forgets everything, and returns the accesses that were still waiting. */
    List<RemoteAccess> clear() {
        List<RemoteAccess> waited = new ArrayList<>();
        List.copyOf(asked.keySet()).forEach(grant -> waited.addAll(answer(grant, null)));
        known.clear();
        last = null;
        return waited;
    }
}
