package io.reverbs.engine.internal.control;

import io.reverbs.config.ReverbsSettings;
import java.util.Optional;

/** What two engines must agree on to share a session. */
public record Terms(String deploymentId, long epoch, long settingsDigest, String provider, String pairing) {
    public static Terms of(ReverbsSettings settings, String provider, String pairing) {
        return new Terms(
                settings.deploymentId(), settings.epoch(), settings.session().digest(), provider, pairing);
    }

    /** Names the first field on which the connecting end differs from these, the accepting end's. */
    public Optional<String> difference(Terms connecting) {
        return differ("deployment id (reverbs.deployment-id)", connecting.deploymentId, deploymentId)
                .or(() -> differ("epoch (reverbs.epoch)", connecting.epoch, epoch))
                .or(() -> differ("provider (reverbs.provider)", connecting.provider, provider))
                .or(() -> differ("pairing (reverbs.pairing)", connecting.pairing, pairing))
                .or(() -> differ(
                        "settings digest (reverbs.session.packet-size, window and max-message-size)",
                        Long.toHexString(connecting.settingsDigest),
                        Long.toHexString(settingsDigest)));
    }

    public static Optional<String> differ(String field, Object connecting, Object accepting) {
        return connecting.equals(accepting)
                ? Optional.empty()
                : Optional.of("the " + field + " differs: " + connecting + " at the connecting end, " + accepting
                        + " at the accepting end");
    }
}
