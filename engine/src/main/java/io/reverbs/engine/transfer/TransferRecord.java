package io.reverbs.engine.transfer;

import java.time.Duration;

/**
 * The end of a transfer at its server. Each prepare, refused or not, leads to exactly one.
 *
 * @param bytes those that were written to the store, or sent to the client
 * @param duration since the prepare
 * @param detail empty if it completed
 */
public record TransferRecord(
        ObjectRequest request, long bytes, Duration duration, TransferOutcome outcome, String detail) {
    public String id() {
        return request.transfer();
    }

    public String principal() {
        return request.principal();
    }
}
