package org.braidmpi.bench.cases;

import java.util.Arrays;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Even ranks give everyone one block, and odd ranks two. */
final class AllGatherv extends Case {
    private final Payload out;
    private final Payload in;
    private final int[] counts = new int[ranks];
    private final int[] starts = new int[ranks];

    AllGatherv(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 2);
        in = traffic.newPayload(traffic.size(), 2 * ranks);
        Arrays.setAll(counts, source -> blocksOf(source) * out.count);
        Arrays.setAll(starts, source -> 2 * source * out.count);
    }

    private static int blocksOf(int source) {
        return 1 + source % 2;
    }

    @Override
    public void step() throws MPIException {
        for (int i = 0; i < blocksOf(rank); i++) {
            out.write(i, i);
        }
        world.allGatherv(out.data, counts[rank], type, in.data, counts, starts, type);
        for (int source = 0; source < ranks; source++) {
            for (int i = 0; i < blocksOf(source); i++) {
                in.read(2 * source + i, source, i);
            }
        }
    }
}
