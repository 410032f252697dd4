package io.reverbs.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The settings of one engine: immutable, so any thread may share them. Start from {@link #create} or {@link #defaults};
 * these and every {@code with} method check the result as a whole and throw {@link InvalidSettingsException}.
 *
 * @param config the {@code reverbs} block as it was written, over its defaults and without the secrets
 */
public record ReverbsSettings(
        String name,
        String deploymentId,
        long epoch,
        ProviderChoice provider,
        PairingChoice pairing,
        IbverbsSettings ibverbs,
        SoftSettings soft,
        QueuePairSettings queuePair,
        LoopSettings loop,
        SessionSettings session,
        RecoverySettings recovery,
        MemorySettings memory,
        AdmissionSettings admission,
        TransferSettings transfer,
        EndpointSettings endpoint,
        SecuritySettings security,
        Config config) {

    private static final String ROOT = "reverbs";
    private static final String SECRETS = "security.secrets";
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,64}");
    private static final Config REFERENCE = ConfigFactory.parseResources(
                    ReverbsSettings.class.getClassLoader(), "reference.conf")
            .withOnlyPath(ROOT)
            .resolve();
    private static final ReverbsSettings DEFAULTS = create(REFERENCE);

    /** Reads the {@code reverbs} block of a whole configuration, such as an actor system's, over the defaults. */
    public static ReverbsSettings create(Config root) {
        Config values = root.withFallback(REFERENCE).resolve().withOnlyPath(ROOT);
        Block reader = Block.root(values, REFERENCE);
        ReverbsSettings settings = read(reader.block(ROOT));
        List<String> problems = new ArrayList<>(reader.problems());
        problems.addAll(UnknownKeys.in(values, REFERENCE));
        if (!problems.isEmpty()) {
            throw new InvalidSettingsException(problems);
        }
        return settings;
    }

    /** The settings of {@code reference.conf}. */
    public static ReverbsSettings defaults() {
        return DEFAULTS;
    }

    public ReverbsSettings withName(String name) {
        return with("name", name);
    }

    public ReverbsSettings withProvider(ProviderChoice provider) {
        return with("provider", provider);
    }

    /**
     * Changes one setting, as in {@code with("session.window", "4MiB")}. To change settings that depend on each other,
     * use {@link #withOverrides}.
     *
     * @param key a path, with or without the leading {@code reverbs.}
     * @param value text as HOCON would spell it, a number, a boolean, a {@link Duration}, an enum constant or a map
     */
    public ReverbsSettings with(String key, Object value) {
        Object plain = switch (value) {
            case Duration duration -> inNanos(duration);
            case Enum<?> constant -> Block.spelling(constant);
            default -> value;
        };
        return overriddenBy(ConfigValueFactory.fromAnyRef(plain).atPath(key));
    }

    /**
     * Changes several settings at once, as in {@code withOverrides("session { packet-size = 1MiB, window = 8MiB }")}.
     *
     * @param hocon settings, with or without the enclosing {@code reverbs} block
     * @throws com.typesafe.config.ConfigException if the text is not HOCON
     */
    public ReverbsSettings withOverrides(String hocon) {
        try {
            return overriddenBy(ConfigFactory.parseString(hocon));
        } catch (ConfigException.Parse syntax) {
            throw hocon.contains("secret")
                    ? new ConfigException.Parse(
                            syntax.origin(), "not valid HOCON; the text is not shown, since it may hold a secret")
                    : syntax;
        }
    }

    /** The config library would round a duration to milliseconds, and {@code toNanos} overflows on a long one. */
    private static String inNanos(Duration duration) {
        return BigDecimal.valueOf(duration.getSeconds()).movePointRight(9).add(BigDecimal.valueOf(duration.getNano()))
                + "ns";
    }

    private ReverbsSettings overriddenBy(Config overrides) {
        Config current = config.withValue(SECRETS, ConfigValueFactory.fromMap(security.secrets()));
        return create(overrides
                .withOnlyPath(ROOT)
                .withFallback(overrides.withoutPath(ROOT).atKey(ROOT))
                .withFallback(current.atKey(ROOT)));
    }

    private static ReverbsSettings read(Block top) {
        ProviderChoice provider = top.choice("provider", ProviderChoice.class);
        PairingChoice pairing = top.choice("pairing", PairingChoice.class);
        Block session = top.block("session");
        Block admission = top.block("admission");
        Block transfer = top.block("transfer");
        var settings = new ReverbsSettings(
                top.text("name", NAME.asMatchPredicate(), "1 to 64 letters, digits, '-' or '_'"),
                top.label("deployment-id"),
                top.number("epoch", 0, Long.MAX_VALUE),
                provider,
                pairing,
                IbverbsSettings.read(top.block("ibverbs").checkedIf(provider != ProviderChoice.SOFT), pairing),
                SoftSettings.read(top.block("soft").checkedIf(provider != ProviderChoice.IBVERBS)),
                QueuePairSettings.read(top.block("queue-pair")),
                LoopSettings.read(top.block("loop")),
                SessionSettings.read(session),
                RecoverySettings.read(top.block("recovery")),
                MemorySettings.read(top.block("memory")),
                AdmissionSettings.read(admission),
                TransferSettings.read(transfer),
                EndpointSettings.read(top.block("endpoint")),
                SecuritySettings.read(top.block("security")),
                top.values().withoutPath(SECRETS));

        // A principal must be able to open one session and to stage one transfer.
        admission.require(
                settings.admission.maxQueuePairsPerPrincipal() >= settings.session.lanes(),
                "max-queue-pairs-per-principal",
                "at least",
                session,
                "lanes");
        int chunks = settings.transfer.chunks();
        admission.require(
                settings.admission.maxStagingPerPrincipal() >= (long) chunks * settings.transfer.chunkSize(),
                "max-staging-per-principal",
                "at least " + chunks + " chunks of",
                transfer,
                "chunk-size");
        return settings;
    }
}
