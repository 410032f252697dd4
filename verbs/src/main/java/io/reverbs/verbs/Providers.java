package io.reverbs.verbs;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.soft.SoftProvider;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the {@code provider} setting into a provider. */
public final class Providers {
    private static final Logger LOG = LoggerFactory.getLogger(Providers.class);

    private Providers() {}

    /**
     * With {@code auto}, a host that has no RDMA library or device gets {@code soft}. Any other host gets
     * {@code ibverbs}, so a device that cannot be used fails to open instead of leaving a slow path unnoticed.
     *
     * @param remotingHost where the soft provider listens unless its settings say otherwise
     */
    public static Provider choose(ReverbsSettings settings, InetAddress remotingHost) {
        return choose(settings, remotingHost, new IbverbsProvider(settings.ibverbs()));
    }

    static Provider choose(ReverbsSettings settings, InetAddress remotingHost, IbverbsProvider ibverbs) {
        boolean soft = switch (settings.provider()) {
            case IBVERBS -> false;
            case SOFT -> true;
            case AUTO -> hasNoDevice(ibverbs);
        };
        if (!soft) {
            return ibverbs;
        }
        return new SoftProvider(
                settings.soft(), settings.soft().host().map(Providers::resolve).orElse(remotingHost));
    }

    private static boolean hasNoDevice(IbverbsProvider ibverbs) {
        Optional<UnavailableException> absence = ibverbs.survey().problem().filter(UnavailableException::meansNoDevice);
        absence.ifPresentOrElse(
                why -> LOG.info("Using the soft provider, as this host has no RDMA. {}", why.getMessage()),
                () -> LOG.info("Using the ibverbs provider, as this host has an RDMA device"));
        return absence.isPresent();
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("reverbs.soft.host = " + host + " does not resolve", e);
        }
    }
}
