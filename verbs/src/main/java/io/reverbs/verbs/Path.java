package io.reverbs.verbs;

/**
 * Where a port can be reached.
 *
 * @param lid the InfiniBand local id; on the soft provider, the listener's TCP port; 0 on RoCE
 * @param mtu in bytes
 */
public record Path(Gid gid, int lid, int mtu) {}
