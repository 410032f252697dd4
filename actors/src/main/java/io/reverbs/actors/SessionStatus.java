package io.reverbs.actors;

import io.reverbs.engine.SessionInfo;
import java.util.List;

/** A session at one moment. */
public record SessionStatus(SessionInfo session, List<Lane> lanes, int openOperations, int grants, long unsentBytes) {
    /** One lane. Its generation counts its rebuilds. */
    public record Lane(int generation, boolean up) {}
}
