package io.reverbs.engine.internal.admission;

import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import java.util.HashMap;
import java.util.Map;

/** One resource, with a limit in total and one for each principal. */
public final class Quota {
    private final String setting;
    private final long totalLimit;
    private final long principalLimit;
    private final Map<String, Long> byPrincipal = new HashMap<>();
    private long total;

    Quota(String key, long totalLimit, long principalLimit) {
        this.setting = "reverbs.admission." + key;
        this.totalLimit = totalLimit;
        this.principalLimit = principalLimit;
    }

    /** Takes all of {@code amount}, or nothing and throws {@link Cause#LIMIT_REACHED} with the setting's name. */
    public synchronized void take(String principal, long amount) {
        if (amount > principalLimit - byPrincipal.getOrDefault(principal, 0L)) {
            throw OperationException.refused(
                    Cause.LIMIT_REACHED, setting + "-per-principal = " + principalLimit + " is reached");
        }
        takeUnowned(amount);
        byPrincipal.merge(principal, amount, Long::sum);
    }

    /** For what the engine takes on for itself, which counts only towards the total. */
    public synchronized void takeUnowned(long amount) {
        if (amount > totalLimit - total) {
            throw OperationException.refused(Cause.LIMIT_REACHED, setting + " = " + totalLimit + " is reached");
        }
        total += amount;
    }

    public synchronized void give(String principal, long amount) {
        giveUnowned(amount);
        byPrincipal.computeIfPresent(principal, (_, held) -> held == amount ? null : held - amount);
    }

    public synchronized void giveUnowned(long amount) {
        total -= amount;
    }

    public synchronized long used() {
        return total;
    }
}
