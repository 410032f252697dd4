package io.reverbs.config;

/** How the two ends of a lane find each other. */
public enum PairingChoice {
    /** {@link #RDMA_CM} on iWARP, which requires it, else {@link #DIRECT}. */
    AUTO,
    /** Addresses are exchanged over Pekko remoting. */
    DIRECT,
    /** The RDMA connection manager connects the queue pairs. */
    RDMA_CM
}
