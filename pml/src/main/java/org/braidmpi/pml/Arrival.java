package org.braidmpi.pml;

import org.braidmpi.core.memory.BlockPool;
import org.braidmpi.core.memory.Region;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive: its envelope, and as much of its head as is here. */
public final class Arrival {
    @Nullable
    Arrival older;

    @Nullable
    Arrival newer;

    long stamp;
    int sendId;
    int head;
    int arrived;
    BlockPool.@Nullable Block payload;
    private boolean isExposed;
    private @Nullable Exposed exposed;

    private MatchTable.@Nullable Entry<Arrival> @Nullable [] entries;
    private int peer;
    private long context;
    private long key;
    private long length;

    Arrival() {}

    void set(int from, long inContext, long withKey, long bytes) {
        peer = from;
        context = inContext;
        key = withKey;
        length = bytes;
        arrived = 0;
        isExposed = false;
    }

    /** Marks the message as exposed, and returns what to fill in. */
    Exposed expose() {
        if (exposed == null) {
            exposed = new Exposed();
        }
        isExposed = true;
        return exposed;
    }

    @Nullable
    Exposed exposed() {
        return isExposed ? exposed : null;
    }

    public int peer() {
        return peer;
    }

    public long context() {
        return context;
    }

    /** The source and tag; see {@link Key}. */
    public long key() {
        return key;
    }

    public long length() {
        return length;
    }

    @SuppressWarnings("unchecked")
    MatchTable.Entry<Arrival> entry(int pattern) {
        if (entries == null) {
            entries = (MatchTable.Entry<Arrival>[]) new MatchTable.Entry<?>[Key.PATTERNS];
        }
        MatchTable.Entry<Arrival> entry = entries[pattern];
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
