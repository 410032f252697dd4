package io.reverbs.verbs;

/**
 * What a device can do.
 *
 * @param maxDepth work requests in one queue
 * @param maxSegments scatter/gather entries in one work request
 * @param maxCompletions entries in one completion queue
 * @param windows whether it has type-2 memory windows
 * @param needsConnectionManager whether queue pairs connect through rdma_cm only, as on iWARP
 */
public record Capabilities(
        int maxDepth,
        int maxSegments,
        int maxCompletions,
        boolean atomics,
        boolean windows,
        boolean sharedReceiveQueues,
        boolean needsConnectionManager) {
    public Capabilities withoutWindows() {
        return new Capabilities(
                maxDepth, maxSegments, maxCompletions, atomics, false, sharedReceiveQueues, needsConnectionManager);
    }
}
