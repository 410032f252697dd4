package io.reverbs.actors;

import io.reverbs.engine.SessionInfo;
import java.util.List;

/** A session at one moment. */
public record SessionStatus(SessionInfo session, List<Lane> lanes, int openOperations, int grants, long unsentBytes) {
    /** @param generation how often it has been rebuilt */
    public record Lane(int generation, boolean up) {}
}
