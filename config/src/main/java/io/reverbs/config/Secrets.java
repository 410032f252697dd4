package io.reverbs.config;

import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** An immutable map of principals to secrets that prints only the principals. */
final class Secrets extends AbstractMap<String, String> {
    private final Map<String, String> byPrincipal;

    Secrets(Map<String, String> byPrincipal) {
        this.byPrincipal = Map.copyOf(byPrincipal);
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return byPrincipal.entrySet();
    }

    @Override
    public @Nullable String get(Object principal) {
        return byPrincipal.get(principal);
    }

    @Override
    public String toString() {
        return "<hidden, for " + new TreeSet<>(keySet()) + ">";
    }
}
