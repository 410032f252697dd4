package io.reverbs.testkit;

/** The calls of a device that a test can make fail. */
public enum VerbsCall {
    OPEN_DEVICE,
    QUERY_PORT,
    ALLOCATE_DOMAIN,
    CREATE_CHANNEL,
    CREATE_COMPLETION_QUEUE,
    CREATE_SHARED_QUEUE,
    CREATE_QUEUE_PAIR,
    REGISTER,
    ALLOCATE_WINDOW,
    TO_INIT,
    TO_READY_TO_RECEIVE,
    TO_READY_TO_SEND,
    TO_ERROR,
    TO_RESET,
    QUERY_QUEUE_PAIR,
    POST_SEND,
    POST_RECEIVE,
    POLL,
    ARM,
    /** Of any resource. */
    CLOSE
}
