package io.reverbs.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads one block of settings. A bad value is noted and its default returned, so that reading goes on and every
 * problem is reported at once.
 */
final class Block {
    static final long KIB = 1L << 10;
    static final long MIB = 1L << 20;
    static final long GIB = 1L << 30;
    /** Far above any host's memory, and low enough that sums of sizes cannot overflow. */
    static final long MAX_BYTES = 1L << 50;

    static final String LABEL_RULE = "1 to 64 characters, none of them a control character";

    private static final Duration MAX_DURATION = Duration.ofDays(365);
    private static final Pattern LABEL = Pattern.compile("\\P{Cc}{1,64}");
    private static final List<String> ON = List.of("on", "true", "yes");
    private static final List<String> OFF = List.of("off", "false", "no");

    private final String prefix;
    private final Config values;
    private final Config defaults;
    private final Map<String, String> problemsByPath;

    private Block(String prefix, Config values, Config defaults, Map<String, String> problemsByPath) {
        this.prefix = prefix;
        this.values = values;
        this.defaults = defaults;
        this.problemsByPath = problemsByPath;
    }

    static Block root(Config values, Config defaults) {
        return new Block("", values, defaults, new LinkedHashMap<>());
    }

    List<String> problems() {
        return List.copyOf(problemsByPath.values());
    }

    Block block(String key) {
        Config fallback = defaults.getConfig(key);
        try {
            return new Block(prefix + key + ".", values.getConfig(key), fallback, problemsByPath);
        } catch (ConfigException notABlock) {
            // The value stays out of the message, since it may be a misplaced secret.
            report(key, ": must be a block in braces");
            return new Block(prefix + key + ".", fallback, fallback, problemsByPath);
        }
    }

    /** This block, with its problems ignored unless the feature that uses it is on. */
    Block checkedIf(boolean featureIsOn) {
        return featureIsOn ? this : new Block(prefix, values, defaults, new LinkedHashMap<>());
    }

    Config values() {
        return values;
    }

    int count(String key, int min, int max) {
        return (int) number(key, min, max);
    }

    long number(String key, long min, long max) {
        return read(key, Block::whole, n -> min <= n && n <= max, () -> "a whole number from " + min + " to " + max);
    }

    OptionalInt countOrAuto(String key, int min, int max) {
        return read(
                key,
                (config, k) ->
                        isAuto(config, k) ? OptionalInt.empty() : OptionalInt.of(Math.toIntExact(whole(config, k))),
                n -> n.isEmpty() || (min <= n.getAsInt() && n.getAsInt() <= max),
                () -> "auto, or a whole number from " + min + " to " + max);
    }

    long size(String key, long min, long max) {
        return read(
                key,
                Config::getBytes,
                n -> min <= n && n <= max,
                () -> "a size from " + bytes(min) + " to " + bytes(max));
    }

    Duration duration(String key) {
        return read(
                key,
                Config::getDuration,
                d -> d.isPositive() && d.compareTo(MAX_DURATION) <= 0,
                () -> "a duration above 0, up to 365 days");
    }

    Duration durationOrZero(String key) {
        return read(
                key,
                Config::getDuration,
                d -> !d.isNegative() && d.compareTo(MAX_DURATION) <= 0,
                () -> "a duration from 0 to 365 days");
    }

    boolean flag(String key) {
        return ON.contains(read(key, Block::word, w -> ON.contains(w) || OFF.contains(w), () -> "on or off"));
    }

    <E extends Enum<E>> E choice(String key, Class<E> type) {
        return read(
                key,
                (config, k) -> Enum.valueOf(
                        type, config.getString(k).toUpperCase(Locale.ROOT).replace('-', '_')),
                _ -> true,
                () -> Arrays.stream(type.getEnumConstants())
                        .map(Block::spelling)
                        .collect(Collectors.joining(", ", "one of ", "")));
    }

    String text(String key, Predicate<String> valid, String allowed) {
        return read(key, Config::getString, valid, () -> allowed);
    }

    String label(String key) {
        return text(key, Block::isLabel, LABEL_RULE);
    }

    Optional<String> textOrAuto(String key, Predicate<String> valid, String allowed) {
        return read(
                key,
                (config, k) -> isAuto(config, k) ? Optional.<String>empty() : Optional.of(config.getString(k)),
                text -> text.isEmpty() || valid.test(text.get()),
                () -> "auto, or " + allowed);
    }

    /**
     * Notes a contradiction between two settings of this block. It stays silent if either is already wrong by itself,
     * because the comparison then saw a default.
     */
    void require(boolean holds, String key, String relation, String otherKey) {
        require(holds, key, relation, this, otherKey);
    }

    void require(boolean holds, String key, String relation, Block other, String otherKey) {
        if (!holds && !other.problemsByPath.containsKey(other.prefix + otherKey)) {
            reject(key, relation + " " + other.prefix + otherKey + " (" + other.quote(otherKey) + ")");
        }
    }

    /** Notes the first problem of a key; {@code sentence} continues from the key's path. */
    void report(String key, String sentence) {
        problemsByPath.putIfAbsent(prefix + key, prefix + key + sentence);
    }

    static boolean isLabel(String text) {
        return LABEL.matcher(text).matches();
    }

    static String spelling(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static String bytes(long size) {
        int unit = size == 0 ? 0 : Long.numberOfTrailingZeros(size) / 10;
        return (size >> (10 * unit)) + (unit == 0 ? " B" : " " + "KMGTPE".charAt(unit - 1) + "iB");
    }

    private <T> T read(String key, BiFunction<Config, String, T> parser, Predicate<T> valid, Supplier<String> allowed) {
        try {
            T value = parser.apply(values, key);
            if (valid.test(value)) {
                return value;
            }
            reject(key, allowed.get());
        } catch (ConfigException | IllegalArgumentException | ArithmeticException unreadable) {
            reject(key, allowed.get());
        }
        return parser.apply(defaults, key);
    }

    private void reject(String key, String allowed) {
        report(key, " = " + quote(key) + ": must be " + allowed);
    }

    private String quote(String key) {
        ConfigValue value = values.root().getOrDefault(key, ConfigValueFactory.fromAnyRef(null));
        return switch (value.valueType()) {
            case OBJECT -> "{...}";
            case LIST -> "[...]";
            case NUMBER, BOOLEAN, NULL, STRING -> value.render(ConfigRenderOptions.concise());
        };
    }

    /** {@code Config.getLong} would round 1.5 down and clamp 1e30. */
    private static long whole(Config config, String key) {
        return new BigDecimal(config.getNumber(key).toString()).longValueExact();
    }

    private static String word(Config config, String key) {
        return config.getString(key).toLowerCase(Locale.ROOT);
    }

    private static boolean isAuto(Config config, String key) {
        return word(config, key).equals("auto");
    }
}
