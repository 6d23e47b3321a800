package org.braidmpi.osc;

import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.osc.remote.Accumulator;
import org.braidmpi.osc.remote.RemoteMemory;

/** What the windows of one rank share. Make it before any peer can know of a window here. */
public final class Windows {
    final Bml bml;
    final Progress progress;
    final RemoteMemory remote;
    final SegmentPool segments;
    final SyncMessages signals;
    final Region stage = Region.allocate(Accumulator.PIECE_BYTES);
    final Region secondStage = Region.allocate(Accumulator.PIECE_BYTES);
    final Cursor fetched = new Cursor();
    final Cursor source = new Cursor();
    final Cursor sink = new Cursor();
    long accessedBytes;

    public Windows(Bml bml) {
        this.bml = bml;
        progress = bml.progress();
        remote = new RemoteMemory(bml);
        segments = bml.segments();
        signals = new SyncMessages(bml, remote);
    }

    /** For statistics: the bytes of all accesses so far. */
    public long accessedBytes() {
        return accessedBytes;
    }

    /** Collective. If any member's request is wrong or cannot be met, all get the error. */
    public Window open(Members members, WindowRequest request) {
        return new WindowBuilder(this, members, request).build();
    }

    /** The first value of a checked buffer, as {@link Bits} gives it. */
    long load(Object buffer, int width) {
        int kind = Storage.kindOf(buffer);
        if (FirstElement.fits(kind, buffer, width)) {
            return FirstElement.load(kind, buffer, width);
        }
        long bits = remote.accumulator().peek(source.bindBytes(buffer, 0, width), width);
        source.release();
        return bits;
    }

    void store(Object buffer, int width, long bits) {
        int kind = Storage.kindOf(buffer);
        if (FirstElement.fits(kind, buffer, width)) {
            FirstElement.store(kind, buffer, width, bits);
        } else {
            remote.accumulator().write(sink.bindBytes(buffer, 0, width), width, bits);
            sink.release();
        }
    }
}
