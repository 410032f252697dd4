package io.reverbs.actors.internal;

import io.reverbs.engine.SessionEvent;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** An engine's transitions for the flight recorder. Unlike the log, these are never summarised. */
final class FlightEvents {
    private FlightEvents() {}

    static void record(String engine, EngineLog.Transition transition, String detail) {
        EngineChanged event = new EngineChanged();
        event.engine = engine;
        event.transition = transition.name();
        event.detail = detail;
        event.commit();
    }

    static void record(String engine, SessionEvent happened) {
        OfSession event = switch (happened) {
            case SessionEvent.Established established -> new Established(established);
            case SessionEvent.Degraded degraded -> new Broken(degraded);
            case SessionEvent.Rebuilt rebuilt -> new Rebuilt(rebuilt);
            case SessionEvent.Closed closed -> new Closed(closed);
        };
        if (event.isEnabled()) {
            event.engine = engine;
            event.session = happened.session().id();
            event.peer = happened.session().peer().toString();
            event.commit();
        }
    }

    @Category("Reverbs")
    @StackTrace(false)
    abstract static class OfEngine extends Event {
        String engine = "";
    }

    @Name("reverbs.Engine")
    @Label("Engine")
    static final class EngineChanged extends OfEngine {
        String transition = "";
        String detail = "";
    }

    abstract static class OfSession extends OfEngine {
        String session = "";
        String peer = "";
    }

    @Name("reverbs.SessionEstablished")
    @Label("Session Established")
    static final class Established extends OfSession {
        String service;
        String principal;

        Established(SessionEvent.Established event) {
            service = event.session().service();
            principal = event.session().principal();
        }
    }

    @Name("reverbs.LaneBroken")
    @Label("Lane Broken")
    static final class Broken extends OfSession {
        int lane;
        int generation;
        String errorClass;
        String detail;

        Broken(SessionEvent.Degraded event) {
            lane = event.lane();
            generation = event.generation();
            errorClass = event.errorClass().name();
            detail = event.detail();
        }
    }

    @Name("reverbs.LaneRebuilt")
    @Label("Lane Rebuilt")
    static final class Rebuilt extends OfSession {
        int lane;
        int generation;

        @Timespan
        long outage;

        Rebuilt(SessionEvent.Rebuilt event) {
            lane = event.lane();
            generation = event.generation();
            outage = event.outage().toNanos();
        }
    }

    @Name("reverbs.SessionClosed")
    @Label("Session Closed")
    static final class Closed extends OfSession {
        String reason;
        String detail;

        Closed(SessionEvent.Closed event) {
            reason = event.reason().name();
            detail = event.detail();
        }
    }
}
