package io.reverbs.engine;

/**
 * Proves and checks identities in the handshake. The default one uses the secrets in {@code reverbs.security}; a
 * service can bring its own. Calls come off the loop, several at a time, and may block.
 */
public interface Authenticator {
    /** The most that a proof may hold. */
    int MAX_PROOF_BYTES = 8192;

    /** Which end a proof is from. Each proves itself to the other, the connecting end first. */
    enum Role {
        CONNECTING,
        ACCEPTING
    }

    /** This end's proof. The challenge is fresh for each session, and different for each role. */
    byte[] prove(Role role, String principal, byte[] challenge);

    /** Whether {@code proof} came from an end in {@code role} that may act as, or serve, {@code principal}. */
    boolean verify(Role role, String principal, byte[] challenge, byte[] proof);
}
