package io.reverbs.testkit.simulator;

/** A piece of workload with its own model. It draws chance only from its {@link Run}, and reports to it. */
interface Activity {
    /** Starts some work. Called every millisecond or so while the storm lasts. */
    void step();

    /**
     * Called again and again once the faults have ended.
     *
     * @return whether it has seen fresh work succeed, and has let go of all that it held
     */
    boolean settle();

    /** The last checks, when every engine has stopped. */
    default void check() {}
}
