package io.reverbs.engine.internal.session;

import io.reverbs.engine.ErrorClass;
import io.reverbs.verbs.Status;

/**
 * Why a lane broke.
 *
 * @param witnessed whether a completion or a call at this end showed the cause, rather than a consequence or a report
 */
public record Fault(ErrorClass errorClass, String detail, boolean witnessed) {
    static Fault of(Status status) {
        ErrorClass errorClass = ErrorClass.of(status);
        return errorClass == ErrorClass.FLUSHED
                ? unreachable("status FLUSHED: the queue pair is in the error state")
                : new Fault(errorClass, "status " + status, true);
    }

    public static Fault unreachable(String detail) {
        return new Fault(ErrorClass.PEER_UNREACHABLE, detail, false);
    }

    static Fault local(RuntimeException failure) {
        return new Fault(ErrorClass.LOCAL_ERROR, String.valueOf(failure.getMessage()), true);
    }

    /** Of the peer's causes only a rejection concerns this end, whose device did the rejecting. */
    static Fault reported(ErrorClass theirs) {
        String detail = "the peer began a rebuild, for " + theirs;
        return theirs == ErrorClass.PEER_REJECTED ? new Fault(theirs, detail, false) : unreachable(detail);
    }

    /** The better account of the two. The first real cause stands. */
    Fault or(Fault later) {
        return witnessed || (!later.witnessed && later.errorClass == ErrorClass.PEER_UNREACHABLE) ? this : later;
    }
}
