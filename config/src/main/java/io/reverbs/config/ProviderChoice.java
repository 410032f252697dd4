package io.reverbs.config;

/** Which implementation of verbs an engine runs on. */
public enum ProviderChoice {
    /** {@link #IBVERBS} where the host has an RDMA device, else {@link #SOFT}. */
    AUTO,
    /** A real device, through libibverbs. */
    IBVERBS,
    /** The built-in provider, over TCP or shared memory. */
    SOFT
}
