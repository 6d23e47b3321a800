package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * Every rank keeps 256 reads outstanding to each peer's one buffer, all into one destination, and nobody paces them.
 * All peers hold the same bytes in a round, so the result is known whichever read lands last.
 */
public final class ReadStorm {
    private static final int READS = 256;
    private static final int MOST_BYTES = 1 << 20;

    private ReadStorm() {}

    /** The factor from one size to the next, the largest size, and then the kinds of window. */
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        for (int i = 2; i < args.length; i++) {
            Longs window = new Longs(WindowKind.valueOf(args[i]), MOST_BYTES / Long.BYTES);
            ByteBuffer destination = Longs.direct(MOST_BYTES + 1);
            for (int bytes = 1; bytes <= Integer.parseInt(args[1]); bytes *= Integer.parseInt(args[0])) {
                round(window, destination, bytes);
            }
            window.win.free();
        }
        MPI.Finalize();
    }

    private static void round(Longs w, ByteBuffer destination, int bytes) throws MPIException {
        byte[] content = new byte[(bytes + 7) & -8];
        new Random(bytes).nextBytes(content);
        w.own.put(0, ByteBuffer.wrap(content).order(ByteOrder.nativeOrder()).asLongBuffer(), 0, content.length / 8);
        destination.put(0, new byte[bytes + 1]);
        w.barrier();
        w.win.lockAll(0);
        List<Request> reads = new ArrayList<>();
        for (int i = 0; i < READS; i++) {
            for (int step = 1; step < w.size; step++) {
                int peer = (w.rank + step) % w.size;
                reads.add(w.win.rGet(destination, bytes, MPI.BYTE, peer, w.at(peer, 0), bytes, MPI.BYTE));
            }
        }
        Request.waitAll(reads.toArray(new Request[0]));
        assertEquals(ByteBuffer.wrap(content, 0, bytes), destination.slice(0, bytes), bytes + " bytes");
        assertEquals(0, destination.get(bytes));
        w.win.unlockAll();
        w.barrier();
    }
}
