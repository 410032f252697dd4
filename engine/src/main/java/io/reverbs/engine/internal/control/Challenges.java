package io.reverbs.engine.internal.control;

import io.reverbs.engine.Authenticator;
import io.reverbs.engine.EngineAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.random.RandomGenerator;

/** Issues an engine's challenges and knows them again, without keeping anything for those it has challenged. */
public final class Challenges {
    private final EngineAddress self;
    private final long incarnation;
    private final long lifetimeNanos;
    private final byte[] key = new byte[32];
    /** The attempts that have opened a session, oldest first, with the time at which they did. */
    private final SequencedMap<Long, Long> spent = new LinkedHashMap<>();

    public Challenges(EngineAddress self, long incarnation, long lifetimeNanos, RandomGenerator random) {
        this.self = self;
        this.incarnation = incarnation;
        this.lifetimeNanos = lifetimeNanos;
        random.nextBytes(key);
    }

    /** What the end in {@code role} signs: all that the two have said. */
    public static byte[] transcript(Authenticator.Role role, Control.Hello hello, Control.Challenge challenge) {
        return ControlCodec.encode(new Control.Proof(hello, challenge, new byte[] {(byte) role.ordinal()}));
    }

    public Control.Challenge issue(Control.Hello hello, long now) {
        byte[] said = ControlCodec.encode(hello);
        byte[] cookie = Hmac.of(
                key, ByteBuffer.allocate(said.length + 8).put(said).putLong(now).array());
        return new Control.Challenge(self, hello.attempt(), incarnation, now, cookie);
    }

    /** Whether the proof answers a challenge that this incarnation made lately, to that very hello. */
    public boolean isFresh(Control.Proof proof, long now) {
        long issued = proof.challenge().issued();
        return MessageDigest.isEqual(
                        ControlCodec.encode(issue(proof.hello(), issued)), ControlCodec.encode(proof.challenge()))
                && now - issued <= lifetimeNanos;
    }

    /**
     * Lets a proof open one session: false if its hello has opened one already. Only proved hellos are remembered, and
     * only while a challenge to them could be fresh. One thread calls this.
     */
    public boolean spend(Control.Hello hello, long now) {
        while (!spent.isEmpty() && now - spent.firstEntry().getValue() > lifetimeNanos) {
            spent.pollFirstEntry();
        }
        return spent.putIfAbsent(hello.attempt(), now) == null;
    }
}
