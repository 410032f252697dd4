package io.reverbs.engine;

import java.time.Duration;
import java.util.Optional;

/**
 * What a grant allows, and for how long. Grants start shared and last until they are revoked or their session ends.
 *
 * @param exclusive the granting side's word that only this peer changes the range while the grant lives. A write to it
 *     can then be replayed after a rebuild, where one to a shared grant ends as "outcome unknown".
 */
public record GrantTerms(boolean read, boolean write, boolean atomic, boolean exclusive, Optional<Duration> expiry) {
    public static final GrantTerms READ = new GrantTerms(true, false, false, false, Optional.empty());
    public static final GrantTerms WRITE = new GrantTerms(false, true, false, false, Optional.empty());
    public static final GrantTerms READ_WRITE = new GrantTerms(true, true, false, false, Optional.empty());
    public static final GrantTerms ATOMIC = new GrantTerms(false, false, true, false, Optional.empty());

    public GrantTerms {
        if (!read && !write && !atomic) {
            throw new IllegalArgumentException("A grant must allow reads, writes or atomics");
        }
        if (expiry.isPresent() && !expiry.get().isPositive()) {
            throw new IllegalArgumentException("A grant's expiry must be positive, not " + expiry.get());
        }
    }

    public GrantTerms withAtomic() {
        return new GrantTerms(read, write, true, exclusive, expiry);
    }

    public GrantTerms withExclusive() {
        return new GrantTerms(read, write, atomic, true, expiry);
    }

    public GrantTerms withExpiry(Duration after) {
        return new GrantTerms(read, write, atomic, exclusive, Optional.of(after));
    }
}
