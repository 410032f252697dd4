package io.reverbs.config;

/** Which leases record where they were taken, for leak reports. */
public enum LeakDetection {
    OFF,
    SAMPLED,
    ALL
}
