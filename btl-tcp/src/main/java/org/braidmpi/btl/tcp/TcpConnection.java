package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/** An open socket: delivers what arrives on it, and reports its end. */
final class TcpConnection {
    /** For so many frames after a long one, another is expected. */
    private static final int FRAMES_AFTER_LONG = 8;

    private final TcpEndpoint endpoint;
    private final int peer;
    private final SocketChannel socket;
    private final BtlContext context;
    private final FragmentSink sink;
    private final TcpConnections all;
    private final FrameReader reader;
    private final FrameWriter writer;
    private final Bursts bursts;
    private final PinnedSocket pinned;
    private final LongFrame longFrame;
    private final Cursor nothing = new Cursor();
    private long pacedBytes;
    private int framesExpectingLong;

    /** The reader's partial frame has been considered for {@link #longFrame}. */
    private boolean considered;

    private boolean owesReceipt;
    private boolean peerInBurst;

    private boolean open = true;
    private boolean peerFinished;

    /** Reported only once all has been read that the peer sent before it went. */
    private @Nullable IOException writeFailure;

    // What Connections keeps about this one.
    @Nullable
    SelectionKey wakeKey;

    @Nullable
    SelectionKey pollKey;

    boolean listedBusy;

    TcpConnection(
            TcpEndpoint endpoint,
            SocketChannel socket,
            BtlContext context,
            TcpConnections all,
            int maxFragment,
            boolean joinsBursts) {
        this.endpoint = endpoint;
        peer = endpoint.slot().peer();
        sink = context.sinkFor(peer, endpoint.slot().rail());
        this.socket = socket;
        this.context = context;
        this.all = all;
        reader = new FrameReader(
                socket, all.chunks, Math.max(Math.min(maxFragment, FrameLayout.LONGEST_COPIED), 64 << 10));
        pinned = new PinnedSocket(socket, all.pinning);
        longFrame = new LongFrame(peer, sink, pinned);
        writer = new FrameWriter(socket, all.chunks, all.view, pinned);
        bursts = new Bursts(socket, joinsBursts);
    }

    SocketChannel socket() {
        return socket;
    }

    boolean isOpen() {
        return open;
    }

    boolean hasFrame() {
        return open && reader.hasFrame();
    }

    /** Whether there is work for {@link #advance} that no selector knows of. */
    boolean needsTurn() {
        return open && (reader.hasFrame() || bursts.isUnderWay() || writeFailure != null);
    }

    boolean isFlushed() {
        return writer.isEmpty();
    }

    boolean isWritable() {
        return open && writer.isEmpty() && writeFailure == null;
    }

    /** Whether so many bytes would need no copy, and so could be read while they are written, however many they are. */
    boolean writesInPlace(Cursor data, int length) {
        return pinned.isReady() && PinnedSocket.covers(data, length);
    }

    /** The flag {@link FrameLayout#IN_BURST} only allows a burst; any other frame ends one. */
    void write(int flags, int kind, long h0, long h1, long h2, Cursor data, int length) {
        long end = data.position() + length;
        try {
            if (flags != FrameLayout.IN_BURST) {
                bursts.end();
            }
            writer.write(flags == FrameLayout.IN_BURST ? bursts.beforeSend() : flags, kind, h0, h1, h2, data, length);
            if (!writer.isEmpty() || bursts.isUnderWay()) {
                all.markBusy(this);
            }
        } catch (IOException e) {
            // The fragment counts as taken, and lost.
            data.seek(end);
            failToWrite(e);
        }
    }

    boolean copyLastPayload(int from, Region to, int offset, int length) {
        return writeFailure == null && writer.copyLastPayload(from, to, offset, length);
    }

    private void failToWrite(IOException cause) {
        writeFailure = cause;
        all.markBusy(this);
    }

    private boolean flush() {
        try {
            bursts.end();
            return writer.flush();
        } catch (IOException e) {
            failToWrite(e);
            return false;
        }
    }

    void onRefusal() {
        if (peerFinished) {
            peerFinished = false;
            all.reportFailure(endpoint, "it has called Finalize, and takes no more messages");
        }
    }

    /** At most one write and two reads. Returns how many things happened. */
    int advance(int mostFragments) {
        if (!open) {
            return 0;
        }
        int events = 0;
        try {
            events += writeFailure == null && flush() ? 1 : 0;
            int happened = receive(mostFragments);
            if (happened > 0) {
                events += happened;
                if (peerInBurst && open && writeFailure == null && !reader.hasFrame()) {
                    bursts.acknowledge();
                }
                all.onRead();
            } else if (writeFailure != null) {
                throw writeFailure;
            }
            reader.settle();
        } catch (IOException e) {
            fail(e);
            return 1;
        }
        if (owesReceipt && isWritable()) {
            owesReceipt = false;
            write(FrameLayout.RECEIPT, 0, pacedBytes, 0, 0, nothing, 0);
        }
        return events;
    }

    private int receive(int mostFragments) throws IOException {
        if (longFrame.isInPlace()) {
            return readInPlace() ? 1 : 0;
        } else if (reader.hasFrame()) {
            return deliver(mostFragments);
        } else if (considerPartialFrame()) {
            return 1;
        } else if (!reader.fill(framesExpectingLong > 0 && pinned.isReady())) {
            return 0;
        } else if (reader.hasFrame()) {
            return deliver(mostFragments);
        }
        considerPartialFrame();
        return 1;
    }

    /** Returns whether it has started to read one in place. */
    private boolean considerPartialFrame() throws IOException {
        int at = reader.partialFrame();
        if (at < 0 || considered) {
            return false;
        }
        considered = true;
        int word = reader.region().getInt(at);
        int length = word & FrameLayout.LENGTH_MASK;
        boolean isFragment = word - length <= FrameLayout.IN_BURST;
        if (isFragment && pinned.takes(length) && longFrame.start(reader.region(), at, reader.partialPayload())) {
            reader.dropPartialFrame();
            considered = false;
            framesExpectingLong = FRAMES_AFTER_LONG;
            readInPlace();
            return true;
        }
        return false;
    }

    private boolean readInPlace() throws IOException {
        boolean came = longFrame.read();
        if (!longFrame.isInPlace()) {
            isFragment(longFrame.word(), 0);
        }
        return came;
    }

    private int deliver(int most) throws IOException {
        int count = 0;
        try {
            for (; count < most && hasFrame(); count++) {
                Region bytes = reader.region();
                int at = reader.next();
                int word = bytes.getInt(at);
                long h0 = bytes.getLong(at + FrameLayout.H0);
                int length = word & FrameLayout.LENGTH_MASK;
                if (length >= Pinning.SHORTEST_FRAME) {
                    framesExpectingLong = FRAMES_AFTER_LONG;
                    if (!considered) {
                        pinned.takes(length);
                    }
                } else if (framesExpectingLong > 0) {
                    framesExpectingLong--;
                }
                considered = false;
                if (!isFragment(word, h0)) {
                    continue;
                }
                if (longFrame.isStarted()) {
                    longFrame.take(bytes, at + FrameLayout.HEADER, length);
                } else {
                    long h1 = bytes.getLong(at + FrameLayout.H1);
                    long h2 = bytes.getLong(at + FrameLayout.H2);
                    int kind = bytes.getInt(at + FrameLayout.KIND);
                    sink.deliver(peer, kind, h0, h1, h2, bytes, at + FrameLayout.HEADER, length);
                }
            }
        } finally {
            // No selector knows of frames that have been read already.
            if (hasFrame()) {
                all.markBusy(this);
            }
        }
        return count;
    }

    /** Acts on the flags of a frame that has come whole. */
    private boolean isFragment(int word, long h0) {
        int flags = word & ~FrameLayout.LENGTH_MASK;
        peerInBurst = flags == FrameLayout.IN_BURST;
        if (flags == 0 || peerInBurst) {
            return true;
        }
        if (flags == FrameLayout.PACED) {
            pacedBytes += word & FrameLayout.LENGTH_MASK;
            owesReceipt = true;
        } else if (flags == FrameLayout.RECEIPT) {
            endpoint.onReceipt(h0);
        } else {
            peerFinished = true;
            all.remove(this);
            context.peerFinished(peer);
        }
        return flags == FrameLayout.PACED;
    }

    void sayGoodbye() {
        if (isWritable()) {
            write(FrameLayout.GOODBYE, 0, 0, 0, 0, nothing, 0);
        }
    }

    private void fail(IOException cause) {
        if (open) {
            all.remove(this);
            all.reportFailure(endpoint, Sockets.reason(cause));
        }
    }

    void close() {
        open = false;
        peerFinished &= !all.isDraining();
        writer.discard();
        reader.discard();
        Sockets.discard(socket);
    }
}
