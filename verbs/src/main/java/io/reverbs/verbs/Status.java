package io.reverbs.verbs;

/** How a work request ended. The ordinals are those of {@code ibv_wc_status}. */
public enum Status {
    SUCCESS,
    LOCAL_LENGTH,
    LOCAL_QP_OPERATION,
    LOCAL_EEC_OPERATION,
    LOCAL_PROTECTION,
    FLUSHED,
    WINDOW_BIND,
    BAD_RESPONSE,
    LOCAL_ACCESS,
    REMOTE_INVALID_REQUEST,
    REMOTE_ACCESS,
    REMOTE_OPERATION,
    RETRY_EXCEEDED,
    RNR_RETRY_EXCEEDED,
    LOCAL_RDD_VIOLATION,
    REMOTE_INVALID_RD_REQUEST,
    REMOTE_ABORT,
    INVALID_EEC_NUMBER,
    INVALID_EEC_STATE,
    FATAL,
    RESPONSE_TIMEOUT,
    /** Also stands for any code newer than these. */
    GENERAL;

    private static final Status[] BY_CODE = values();

    static Status of(int code) {
        return code >= 0 && code < BY_CODE.length ? BY_CODE[code] : GENERAL;
    }
}
