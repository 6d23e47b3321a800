package org.braidmpi.pml;

import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive: its envelope, and as much of its head as is here. */
public final class UnexpectedMessage {
    @Nullable
    UnexpectedMessage older;

    @Nullable
    UnexpectedMessage newer;

    long stamp;
    int label;
    int sendId;
    int head;
    int arrived;
    BlockPool.@Nullable Block payload;
    /** A matched probe has taken it out of the queue. */
    boolean claimed;

    private boolean isExposed;
    private @Nullable RdmaSource exposed;

    private MatchTable.@Nullable Entry<UnexpectedMessage> @Nullable [] entries;
    private int peer;
    private long context;
    private long key;
    private long length;

    UnexpectedMessage() {}

    void set(int from, long inContext, long withKey, long bytes) {
        peer = from;
        context = inContext;
        key = withKey;
        length = bytes;
        arrived = 0;
        claimed = false;
        isExposed = false;
    }

    /** Marks the message as exposed, and returns what to fill in. */
    RdmaSource expose() {
        if (exposed == null) {
            exposed = new RdmaSource();
        }
        isExposed = true;
        return exposed;
    }

    @Nullable
    RdmaSource exposed() {
        return isExposed ? exposed : null;
    }

    public int peer() {
        return peer;
    }

    public long context() {
        return context;
    }

    /** The source and tag; see {@link MatchKey}. */
    public long key() {
        return key;
    }

    /** See {@link MatchKey#labelled}. */
    public int label() {
        return label;
    }

    public long length() {
        return length;
    }

    @SuppressWarnings("unchecked")
    MatchTable.Entry<UnexpectedMessage> entry(int pattern) {
        if (entries == null) {
            entries = (MatchTable.Entry<UnexpectedMessage>[]) new MatchTable.Entry<?>[MatchKey.PATTERNS];
        }
        MatchTable.Entry<UnexpectedMessage> entry = entries[pattern];
        if (entry == null) {
            entry = new MatchTable.Entry<>(this);
            entries[pattern] = entry;
        }
        return entry;
    }

    void append(Region data, int offset, int bytes) {
        if (payload != null) {
            data.copyTo(offset, payload.region(), payload.offset() + arrived, bytes);
        }
        arrived += bytes;
    }
}
