package org.braidmpi.rte.report;

/** One record of a trace. It is filled again and again, both as a slot of the ring and by a reader. */
public final class TraceEvent {
    public static final int CALL = 0;
    public static final int SEND = 1;
    public static final int RECEIVE = 2;
    /** A call that had not returned when its batch was made. */
    public static final int UNFINISHED = 3;

    public int kind;
    public int track;
    /** Empty for an end of a message. */
    public String call = "";
    /** Nanoseconds: in the ring by the rank's clock, and in a batch by the job's. */
    public long time;
    /** The nanoseconds that a call took, or a message's number among those from its sender to its receiver. */
    public long extent;

    public long bytes;
    /** Negative, like the tag, in a call that had no message. */
    public int peer;

    public int tag;
}
