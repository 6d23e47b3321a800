package org.braidmpi.bench.cases;

import java.util.Arrays;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/** Each pair of ranks swaps one block or two, by turns, with gaps between those of different ranks. */
final class AllToAllv extends Case {
    private final Payload out;
    private final Payload in;
    private final int[] counts = new int[ranks];
    private final int[] starts = new int[ranks];

    AllToAllv(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 2 * ranks);
        in = traffic.newPayload(traffic.size(), 2 * ranks);
        Arrays.setAll(counts, other -> blocksWith(other) * out.count);
        Arrays.setAll(starts, other -> 2 * other * out.count);
    }

    private int blocksWith(int other) {
        return 1 + (rank + other) % 2;
    }

    @Override
    public void step() throws MPIException {
        for (int dest = 0; dest < ranks; dest++) {
            for (int i = 0; i < blocksWith(dest); i++) {
                out.write(2 * dest + i, 2 * dest + i);
            }
        }
        world.allToAllv(out.data, counts, starts, type, in.data, counts, starts, type);
        for (int source = 0; source < ranks; source++) {
            for (int i = 0; i < blocksWith(source); i++) {
                in.read(2 * source + i, source, 2 * rank + i);
            }
        }
    }
}
