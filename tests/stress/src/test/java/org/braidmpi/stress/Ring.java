package org.braidmpi.stress;

import java.util.Arrays;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.btl.sm.ChunkPool;
import org.braidmpi.btl.sm.RingLayout;
import org.braidmpi.btl.sm.RingReader;
import org.braidmpi.btl.sm.RingWriter;
import org.braidmpi.btl.sm.SleepFlag;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;

/** The smallest ring, with messages whose header and payload all hold one number. */
final class Ring implements FragmentSink {
    static final RingLayout GEOMETRY = RingLayout.within(0, 1, 1024);
    static final long TORN = -1;

    final Region segment = FreshMemory.region();
    private final RingWriter writer = new RingWriter(segment, GEOMETRY, 0, new ChunkPool(GEOMETRY));
    private final RingReader reader = new RingReader(segment, GEOMETRY, 0);
    private long seen;
    boolean gaveRoom;

    /** Raises the flag until its owner may take the last look. */
    static void settle(SleepFlag flag) {
        while (!flag.raise()) {
            Thread.onSpinWait();
        }
    }

    boolean write(long number, int words) {
        long[] payload = new long[words];
        Arrays.fill(payload, number);
        return writer.write(
                        (int) number, number, number, number, new Cursor().bindBytes(payload, 0, 8L * words), 8 * words)
                != Endpoint.REFUSED;
    }

    /** Writes ones until the ring is full. */
    Ring fill(int words) {
        boolean taken = true;
        while (taken) {
            taken = write(1, words);
        }
        return this;
    }

    /** The next message's number, {@link #TORN}, or 0 if there is none. */
    long read() {
        if (!reader.hasFragment()) {
            return 0;
        }
        gaveRoom = reader.consume(0, this);
        return seen;
    }

    /** Reads until the writer is given room, and returns whether every message was a one. */
    boolean readUntilRoom() {
        boolean sound = true;
        while (!gaveRoom) {
            sound &= read() == 1;
        }
        return sound;
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        boolean whole = length > 0 && h0 == kind && h1 == kind && h2 == kind;
        for (int at = 0; at < length; at += 8) {
            whole &= data.getLong(offset + at) == kind;
        }
        seen = whole ? kind : TORN;
    }
}
