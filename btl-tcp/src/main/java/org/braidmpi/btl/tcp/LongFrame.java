package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.util.Objects;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** The frame that a socket is reading in parts, straight into the receiver's array if it has one. */
final class LongFrame {
    private final int peer;
    private final FragmentSink context;
    private final PinnedSocket socket;
    private @Nullable PartSink sink;
    private boolean inPlace;
    private int word;
    private int kind;
    private long h0;
    private long h1;
    private int done;

    LongFrame(int peer, FragmentSink context, PinnedSocket socket) {
        this.peer = peer;
        this.context = context;
        this.socket = socket;
    }

    /** Whether its header has been handed up, and not yet all of its payload. */
    boolean isStarted() {
        return sink != null;
    }

    /** Whether the socket's next bytes belong in an array. Otherwise the frame is read whole, like any other. */
    boolean isInPlace() {
        return inPlace;
    }

    /** The length and the flags. */
    int word() {
        return word;
    }

    /** Starts the frame at this offset, of whose payload so much is there. Returns {@link #isInPlace}. */
    boolean start(Region bytes, int at, int present) {
        word = bytes.getInt(at);
        kind = bytes.getInt(at + FrameLayout.KIND);
        h0 = bytes.getLong(at + FrameLayout.H0);
        h1 = bytes.getLong(at + FrameLayout.H1);
        done = 0;
        PartSink taker = context.partsFor(kind);
        if (taker == null || !taker.start(peer, kind, h0, h1, bytes.getLong(at + FrameLayout.H2))) {
            return false;
        }
        sink = taker;
        inPlace = place(taker) != null;
        if (inPlace) {
            // A copy that ends inside an element is slow, so only the last few bytes make one.
            int whole = present & -Long.BYTES;
            take(bytes, at + FrameLayout.HEADER, whole);
            take(bytes, at + FrameLayout.HEADER + whole, present - whole);
        }
        return inPlace;
    }

    /** One read, while {@link #isInPlace}. Returns whether anything came. */
    boolean read() throws IOException {
        Cursor place = place(Objects.requireNonNull(sink));
        if (place == null) {
            throw new IOException("the receive of a message ended in the middle of its data");
        }
        int read = socket.read(place, missing());
        take(null, 0, read);
        return read > 0;
    }

    /** Hands up the next bytes of the payload. */
    void take(@Nullable Region bytes, int offset, int length) {
        if (length == 0) {
            return;
        }
        PartSink taker = Objects.requireNonNull(sink);
        int before = done;
        done += length;
        if (missing() == 0) {
            sink = null;
            inPlace = false;
            context.deliveredInParts(peer, kind);
        }
        taker.part(peer, kind, h0, h1, before, bytes, offset, length);
    }

    private @Nullable Cursor place(PartSink taker) {
        Cursor place = taker.place(peer, kind, h0, h1, done, missing());
        return place != null && PinnedSocket.covers(place, missing()) ? place : null;
    }

    private int missing() {
        return (word & FrameLayout.LENGTH_MASK) - done;
    }
}
