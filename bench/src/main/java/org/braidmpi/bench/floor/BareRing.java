package org.braidmpi.bench.floor;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A ring in shared memory for each direction. A short message shares a cache line with its flag. A long one goes in
 * pieces, so that the receiver copies out while the sender copies in.
 */
final class BareRing implements BareLink {
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final int LINE = 64;
    private static final int PIECE_BYTES = 32 << 10;
    private static final int SLOTS = 64;

    private final ByteBuffer bytes;
    private final DoubleBuffer doubles;
    private final int header;
    private final int slotBytes;
    private final int outgoing;
    private final int incoming;
    private long sent;
    private long received;
    private long freed;

    /** Each ring starts with two lines for the receiver's count. */
    BareRing(Path file, int rank, int size) throws IOException {
        header = size < LINE ? Long.BYTES : LINE;
        slotBytes = (header + Math.min(size, PIECE_BYTES) + LINE - 1) & -LINE;
        int ring = 2 * LINE + SLOTS * slotBytes;
        outgoing = rank * ring;
        incoming = (1 - rank) * ring;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, 2L * ring).order(ByteOrder.nativeOrder());
        }
        doubles = bytes.asDoubleBuffer();
    }

    @Override
    public void send(double[] data) {
        for (int at = 0; at < data.length; at += PIECE_BYTES / Double.BYTES) {
            while (sent - freed == SLOTS) {
                freed = (long) LONGS.getAcquire(bytes, outgoing);
            }
            int slot = slot(outgoing, sent);
            doubles.put((slot + header) / Double.BYTES, data, at, pieceOf(data, at));
            LONGS.setRelease(bytes, slot, ++sent);
        }
    }

    @Override
    public void receive(double[] data) {
        for (int at = 0; at < data.length; at += PIECE_BYTES / Double.BYTES) {
            int slot = slot(incoming, received++);
            long seen;
            do {
                seen = (long) LONGS.getAcquire(bytes, slot);
            } while (seen != received);
            doubles.get((slot + header) / Double.BYTES, data, at, pieceOf(data, at));
            if (received % (SLOTS / 4) == 0) {
                LONGS.setRelease(bytes, incoming, received);
            }
        }
    }

    private int slot(int ring, long number) {
        return ring + 2 * LINE + (int) (number & (SLOTS - 1)) * slotBytes;
    }

    private static int pieceOf(double[] data, int at) {
        return Math.min(data.length - at, PIECE_BYTES / Double.BYTES);
    }

    @Override
    public void close() {}
}
