package io.reverbs.config;

/** Whether a grant is a memory window, or a registration of its own. */
public enum WindowChoice {
    /** Windows where the device has them and holds a peer to their bounds. */
    AUTO,
    /** Windows even where a peer can reach past them. A device that has none is an error. */
    ON,
    OFF
}
