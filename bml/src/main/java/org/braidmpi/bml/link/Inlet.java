package org.braidmpi.bml.link;

import java.util.Objects;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.BlockPool.Block;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** The receiving end of one stream. It counts each fragment that it hands up, so that none is handed up twice. */
final class Inlet implements FragmentSink, PartSink {
    /** The position, as in the peer's {@link SendLog}, up to which fragments have been handed up whole. */
    long received;

    long acknowledged;

    /** The peer wants an acknowledgement as soon as this position is reached. */
    long wanted;

    private final Streams streams;
    private final FragmentSink above;
    private final BlockPool blocks;

    /** Who takes the fragment that is coming in parts. */
    private @Nullable PartSink taker;

    /** How much of the next fragment's payload has been handed up in parts, or -1 if not even its header has. */
    private int partial = -1;

    private boolean lastPart;

    /** The record that is being sent again, which may come in other pieces than the first time. */
    private @Nullable Block record;

    private int filled;

    Inlet(Streams streams, FragmentSink above, BlockPool blocks) {
        this.streams = streams;
        this.above = above;
        this.blocks = blocks;
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        if (Protocol.of(kind) == Protocol.LINK) {
            streams.onOwnFragment(kind, h0, h1, data, offset, length);
        } else {
            above.deliver(peer, kind, h0, h1, h2, data, offset, length);
            count(length);
        }
    }

    private void count(int length) {
        received += SendLog.recordBytes(length);
        streams.onReceived(this, SendLog.recordBytes(length));
    }

    @Override
    public @Nullable PartSink partsFor(int kind) {
        if (Protocol.of(kind) == Protocol.LINK) {
            return null;
        }
        taker = above.partsFor(kind);
        return taker == null ? null : this;
    }

    @Override
    public boolean start(int peer, int kind, long h0, long h1, long h2) {
        boolean started = Objects.requireNonNull(taker).start(peer, kind, h0, h1, h2);
        partial = started ? 0 : -1;
        return started;
    }

    @Override
    public @Nullable Cursor place(int peer, int kind, long h0, long h1, int done, int length) {
        return Objects.requireNonNull(taker).place(peer, kind, h0, h1, done, length);
    }

    @Override
    public void deliveredInParts(int peer, int kind) {
        lastPart = true;
        above.deliveredInParts(peer, kind);
    }

    @Override
    public void part(int peer, int kind, long h0, long h1, int done, @Nullable Region data, int offset, int length) {
        Objects.requireNonNull(taker).part(peer, kind, h0, h1, done, data, offset, length);
        partial = lastPart ? -1 : done + length;
        if (lastPart) {
            lastPart = false;
            count(done + length);
        }
    }

    /** The next bytes of the peer's log. Returns false if they make no sense. */
    boolean onReplay(int peer, Region data, int offset, int length) {
        for (int left = length; left > 0; ) {
            Block into = record;
            int at = offset + length - left;
            if (into == null) {
                // A piece is cut at a multiple of 8, so the length of a record is never cut.
                int payload = left < 8 ? -1 : data.getInt(at);
                if (payload < 0 || payload > 1 << 29) {
                    return false;
                }
                into = blocks.take(SendLog.recordBytes(payload));
                into.region().putInt(into.offset(), payload);
                record = into;
            }
            int size = SendLog.recordBytes(into.region().getInt(into.offset()));
            int step = Math.min(left, size - filled);
            data.copyTo(at, into.region(), into.offset() + filled, step);
            filled += step;
            left -= step;
            if (filled == size) {
                handUp(peer, into.region(), into.offset());
                dropRecord();
            }
        }
        return true;
    }

    private void handUp(int peer, Region bytes, int at) {
        int length = bytes.getInt(at);
        int kind = bytes.getInt(at + SendLog.KIND);
        long h0 = bytes.getLong(at + SendLog.H0);
        long h1 = bytes.getLong(at + SendLog.H1);
        int payload = at + SendLog.HEADER_BYTES;
        if (partial < 0) {
            deliver(peer, kind, h0, h1, bytes.getLong(at + SendLog.H2), bytes, payload, length);
            return;
        }
        // A copy that starts inside an element is slow, so only the first few bytes make one.
        int aligned = (partial + 7) & -8;
        if (partial < aligned && aligned < length) {
            part(peer, kind, h0, h1, partial, bytes, payload + partial, aligned - partial);
        }
        deliveredInParts(peer, kind);
        part(peer, kind, h0, h1, partial, bytes, payload + partial, length - partial);
    }

    /** The peer starts again at {@link #received}. */
    void dropRecord() {
        if (record != null) {
            blocks.give(record);
        }
        record = null;
        filled = 0;
    }
}
