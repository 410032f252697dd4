package io.reverbs.engine.internal.session;

import io.reverbs.engine.internal.loop.Receives;
import org.jspecify.annotations.Nullable;

/**
 * Notices a loop that has lost all its shared receives: lanes connect and reach their peers, one after another, and
 * the loop receives nothing in the whole life of any.
 */
final class Deafness {
    private static final int ROUNDS = 3;

    /** One lane is watched at a time, since those that live side by side may be silent for one passing cause. */
    private @Nullable Lane watched;

    private long newestReceive;
    private int silentRounds;

    void onAttached(Lane lane, long newestCompleted) {
        forgetIfHeard(newestCompleted);
        lane.reachedPeer = false;
        watched = watched == null ? lane : watched;
    }

    void onDetached(Lane lane) {
        if (lane.equals(watched)) {
            watched = null;
            silentRounds += lane.reachedPeer ? 1 : 0;
        }
    }

    /** @throws Receives.AllLost which ends the loop's stream of completions, so that the device is opened anew */
    void check(long newestCompleted) {
        forgetIfHeard(newestCompleted);
        if (silentRounds >= ROUNDS) {
            throw new Receives.AllLost();
        }
    }

    private void forgetIfHeard(long newestCompleted) {
        if (newestCompleted != newestReceive) {
            newestReceive = newestCompleted;
            watched = null;
            silentRounds = 0;
        }
    }
}
