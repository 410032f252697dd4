package io.reverbs.engine.internal.control;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.ErrorClass;
import io.reverbs.verbs.QueuePairAddress;
import org.jspecify.annotations.Nullable;

/** A control message. Each is idempotent, and its sender repeats it until it has had its effect. */
@SuppressWarnings("ArrayRecordComponent") // Proofs are compared in constant time, never through equals.
public sealed interface Control {
    EngineAddress from();

    /**
     * Asks for a session.
     *
     * @param attempt the connecting end's half of the key, and its nonce
     * @param shareable whether it comes from a bound endpoint, which serves the service on this session too
     */
    record Hello(
            EngineAddress from,
            long attempt,
            long incarnation,
            Terms terms,
            String service,
            String principal,
            int lanes,
            boolean shareable)
            implements Control {}

    /** As much of a hello as every version of the protocol can read. */
    record ForeignHello(EngineAddress from, long attempt, int version) implements Control {}

    /** Asks for proof, and shows the hello again, so that the end that proves itself knows for what. */
    record Proof(Hello hello, Challenge challenge, byte[] proof) implements Control {
        @Override
        public EngineAddress from() {
            return hello.from();
        }
    }

    /** What the accepting end answers a hello with. */
    sealed interface Answer extends Control {
        long attempt();
    }

    /** The cookie lets the accepting end know its own challenge again, so it keeps nothing for a stranger. */
    record Challenge(EngineAddress from, long attempt, long incarnation, long issued, byte[] cookie)
            implements Answer {}

    record Accept(EngineAddress from, long attempt, long incarnation, long acceptance, byte[] proof)
            implements Answer {}

    record Refusal(EngineAddress from, long attempt, CloseReason reason, String detail) implements Answer {}

    /** A message within a session. */
    sealed interface OfSession extends Control {
        SessionKey key();
    }

    /** How far one end has come with one generation of a lane. */
    enum Stage {
        /** Its queue pair is not ready yet. */
        STARTED,
        /** It has a queue pair in INIT. */
        OFFERED,
        /** Its queue pair can receive: the word that the other end waits for before it sends. */
        CONNECTED,
        /** It has the other end's word too, and needs nothing more. */
        UP
    }

    /**
     * All that one end knows of a lane. The whole rebuild is an exchange of these.
     *
     * @param toIncarnation the incarnation that the sender believes it is talking to
     * @param queuePair present from {@link Stage#OFFERED} on
     * @param received how far the sender has the other end's messages; final for all earlier generations
     * @param cause why the sender left the last generation
     */
    record LaneState(
            EngineAddress from,
            SessionKey key,
            long toIncarnation,
            int lane,
            int generation,
            Stage stage,
            @Nullable QueuePairAddress queuePair,
            long received,
            ErrorClass cause)
            implements OfSession {}

    /** The session is over at the sender. Never answered. */
    record Closed(EngineAddress from, SessionKey key, CloseReason reason, String detail) implements OfSession {}
}
