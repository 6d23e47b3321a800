import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Sorts keys that are spread over the ranks, so that rank 0 ends with the least and the last rank with the greatest.
 * Rank 0 then compares the result with a serial sort.
 *
 * <pre>bin/mpirun -n 4 examples/SampleSort.java</pre>
 */
public class SampleSort {
    static final int KEYS_PER_RANK = 100_000;

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int[] sorted = sort(world, keysOf(world.getRank()));

        int[] counts = new int[world.getSize()];
        world.allGather(new int[] {sorted.length}, 1, MPI.INT, counts, 1, MPI.INT);
        int[] all = new int[world.getRank() == 0 ? IntStream.of(counts).sum() : 0];
        world.gatherv(sorted, sorted.length, MPI.INT, all, counts, startsOf(counts), MPI.INT, 0);
        if (world.getRank() == 0) {
            int[] serial = IntStream.range(0, counts.length)
                    .flatMap(rank -> IntStream.of(keysOf(rank)))
                    .sorted()
                    .toArray();
            if (!Arrays.equals(all, serial)) {
                throw new IllegalStateException("the keys differ at " + Arrays.mismatch(all, serial));
            }
            System.out.println("Sorted " + all.length + " keys into parts of " + Arrays.toString(counts)
                    + "; it equals the serial run");
        }
        MPI.Finalize();
    }

    static int[] sort(Intracomm world, int[] keys) throws MPIException {
        int size = world.getSize();
        Arrays.sort(keys);

        // Evenly spaced samples from every rank show where to cut the keys into parts of about equal size.
        int[] samples = new int[size];
        Arrays.setAll(samples, i -> keys[(int) ((long) i * keys.length / size)]);
        int[] allSamples = new int[size * size];
        world.allGather(samples, size, MPI.INT, allSamples, size, MPI.INT);
        Arrays.sort(allSamples);

        int[] sendCounts = new int[size];
        int owner = 0;
        for (int key : keys) {
            while (owner < size - 1 && key >= allSamples[(owner + 1) * size + (size - 1) / 2]) {
                owner++;
            }
            sendCounts[owner]++;
        }

        // First each rank learns how much will come from each other, then the keys move.
        int[] receiveCounts = new int[size];
        world.allToAll(sendCounts, 1, MPI.INT, receiveCounts, 1, MPI.INT);
        int[] mine = new int[IntStream.of(receiveCounts).sum()];
        world.allToAllv(
                keys, sendCounts, startsOf(sendCounts), MPI.INT, mine, receiveCounts, startsOf(receiveCounts), MPI.INT);
        Arrays.sort(mine);
        return mine;
    }

    static int[] startsOf(int[] counts) {
        int[] starts = new int[counts.length];
        for (int i = 1; i < counts.length; i++) {
            starts[i] = starts[i - 1] + counts[i - 1];
        }
        return starts;
    }

    static int[] keysOf(int rank) {
        return new SplittableRandom(rank).ints(KEYS_PER_RANK).toArray();
    }
}
