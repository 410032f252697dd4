package io.reverbs.engine.transfer;

import java.time.Duration;

/**
 * A transfer that completed, as its client saw it.
 *
 * @param id as in the server's record
 * @param result what the sink's commit returned: the store's for a PUT, the caller's own for a GET
 */
@SuppressWarnings("ArrayRecordComponent") // It may be a whole object, which is not worth a copy.
public record Receipt(String id, long bytes, int crc32c, Duration duration, byte[] result) {}
