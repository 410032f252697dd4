package io.reverbs.engine.internal.control;

import io.reverbs.engine.Authenticator;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Map;

/**
 * Authenticates by an HMAC of the challenge under the principal's secret. An engine with no secrets at all proves
 * nothing and lets everyone in.
 */
public final class SharedSecrets implements Authenticator {
    private final Map<String, String> secrets;

    public SharedSecrets(Map<String, String> secrets) {
        this.secrets = secrets;
    }

    @Override
    public byte[] prove(Role role, String principal, byte[] challenge) {
        String secret = secrets.get(principal);
        return secret == null ? new byte[0] : Hmac.of(secret.getBytes(StandardCharsets.UTF_8), challenge);
    }

    @Override
    public boolean verify(Role role, String principal, byte[] challenge, byte[] proof) {
        return secrets.isEmpty()
                || (secrets.containsKey(principal) && MessageDigest.isEqual(prove(role, principal, challenge), proof));
    }
}
