package io.reverbs.actors.endpoint;

import io.reverbs.actors.ConnectOptions;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.SessionInfo;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What may differ between the endpoints of one engine.
 *
 * @param connect for the sessions that the endpoint opens
 * @param sharing which of the sessions that peers' bound endpoints open may carry this end's operations to the address
 *     that they come from; no other incoming session ever does. It runs on a loop. If empty: those of the endpoint's
 *     own principal; or none if the engine has its own authenticator, since its proof of a client need not be a proof
 *     of a server.
 */
public record EndpointOptions(ConnectOptions connect, Optional<Predicate<SessionInfo>> sharing) {
    public static EndpointOptions from(ReverbsSettings settings) {
        return new EndpointOptions(ConnectOptions.from(settings), Optional.empty());
    }

    public EndpointOptions withConnect(ConnectOptions value) {
        return new EndpointOptions(value, sharing);
    }

    public EndpointOptions withSharing(Predicate<SessionInfo> value) {
        return new EndpointOptions(connect, Optional.of(value));
    }
}
