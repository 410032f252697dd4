package io.reverbs.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds keys that the reference lacks, and what each was probably meant to be. It quotes no values. */
final class UnknownKeys {
    private UnknownKeys() {}

    static List<String> in(Config values, Config reference) {
        List<String> unknown = new ArrayList<>();
        collect("", values.root(), reference.root(), unknown);
        return unknown.stream()
                .sorted()
                .map(path -> path + ": unknown setting; the nearest is " + nearest(path, reference))
                .toList();
    }

    private static void collect(String prefix, ConfigObject values, ConfigObject known, List<String> unknown) {
        for (String key : values.keySet()) {
            if (!known.containsKey(key)) {
                unknown.add(prefix + ConfigUtil.joinPath(key));
            } else if (values.get(key) instanceof ConfigObject block
                    && known.get(key) instanceof ConfigObject knownBlock
                    // A block that is empty in the reference is a map, whose keys are the user's.
                    && !knownBlock.isEmpty()) {
                collect(prefix + key + ".", block, knownBlock, unknown);
            }
        }
    }

    /** Compares last segments too, so that a right name in the wrong block finds its home. */
    private static String nearest(String path, Config reference) {
        String typed = path.toLowerCase(Locale.ROOT);
        return paths("", reference.root())
                .min(Comparator.comparingInt((String known) ->
                                Math.min(distance(typed, known), distance(leaf(typed), leaf(known)) + 1))
                        .thenComparing(Comparator.naturalOrder()))
                .orElseThrow();
    }

    private static Stream<String> paths(String prefix, ConfigObject block) {
        return block.entrySet().stream().flatMap(entry -> paths(prefix, entry));
    }

    private static Stream<String> paths(String prefix, Map.Entry<String, ?> entry) {
        String path = prefix + entry.getKey();
        return entry.getValue() instanceof ConfigObject block
                ? Stream.concat(Stream.of(path), paths(path + ".", block))
                : Stream.of(path);
    }

    private static String leaf(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    /** The Levenshtein distance, one row of the table at a time. */
    private static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
