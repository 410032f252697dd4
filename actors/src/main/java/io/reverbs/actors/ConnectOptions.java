package io.reverbs.actors;

import io.reverbs.config.RecoverySettings;
import io.reverbs.config.ReverbsSettings;

/**
 * What may differ between the sessions that one engine opens.
 *
 * @param recovery this end's policy for broken lanes
 */
public record ConnectOptions(String principal, int lanes, RecoverySettings recovery) {
    public static final int MAX_LANES = 16;

    public ConnectOptions {
        if (lanes < 1 || lanes > MAX_LANES) {
            throw new IllegalArgumentException("A session has 1 to " + MAX_LANES + " lanes, not " + lanes);
        }
    }

    public static ConnectOptions from(ReverbsSettings settings) {
        return new ConnectOptions(
                settings.security().principal(), settings.session().lanes(), settings.recovery());
    }

    public ConnectOptions withPrincipal(String value) {
        return new ConnectOptions(value, lanes, recovery);
    }

    public ConnectOptions withLanes(int value) {
        return new ConnectOptions(principal, value, recovery);
    }

    public ConnectOptions withRecovery(RecoverySettings value) {
        return new ConnectOptions(principal, lanes, value);
    }
}
