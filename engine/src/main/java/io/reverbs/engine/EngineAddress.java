package io.reverbs.engine;

import java.io.Serializable;
import java.util.regex.Pattern;

/**
 * Where an engine is found. It stays the same when the engine restarts.
 *
 * @param system the address of its actor system, such as {@code pekko://store@10.0.0.1:7355}
 * @param name its {@code reverbs.name}
 */
public record EngineAddress(String system, String name) implements Serializable, Comparable<EngineAddress> {
    private static final Pattern SYSTEM =
            Pattern.compile("[\\w.-]{1,16}://[\\w-]{1,128}(@[\\w.:%\\[\\]-]{1,255}:\\d{1,5})?");
    private static final Pattern NAME = Pattern.compile("[\\w-]{1,64}");

    public EngineAddress {
        if (!SYSTEM.matcher(system).matches() || !NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "An engine's address looks like pekko://system@host:port/name, not " + system + "/" + name);
        }
    }

    /** Reads {@code pekko://store@10.0.0.1:7355/name}. With no name it means the engine called {@code default}. */
    public static EngineAddress parse(String text) {
        String address = text.strip();
        int slash = address.indexOf('/', address.indexOf("://") + 3);
        String name = slash < 0 ? "" : address.substring(slash + 1);
        return new EngineAddress(slash < 0 ? address : address.substring(0, slash), name.isEmpty() ? "default" : name);
    }

    @Override
    public int compareTo(EngineAddress other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return system + "/" + name;
    }
}
