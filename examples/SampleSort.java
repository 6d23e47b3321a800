import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Op;

/**
 * Sorts keys that are spread over the ranks, so that rank 0 ends with the least.
 *
 * <pre>bin/mpirun -n 4 examples/SampleSort.java</pre>
 */
public class SampleSort {
    static final int KEYS_A_RANK = 100_000;

    record Range(long least, long greatest) {}

    public static void main(String[] args) {
        try (Braid job = Braid.start()) {
            Communicator world = job.world();
            long[] keys = new Random(world.rank()).longs(KEYS_A_RANK).toArray();
            long[] mine = sort(keys, world);

            long count = world.allReduce((long) mine.length, Op.SUM);
            long lost = world.allReduce(
                    Arrays.stream(keys).sum() - Arrays.stream(mine).sum(), Op.SUM);
            List<Range> ranges = world.gather(new Range(mine[0], mine[mine.length - 1]), 0);
            for (int rank = 1; rank < ranges.size(); rank++) {
                if (lost != 0
                        || ranges.get(rank - 1).greatest() > ranges.get(rank).least()) {
                    throw new IllegalStateException("the keys are not sorted");
                }
            }
            if (world.rank() == 0) {
                System.out.println("Sorted " + count + " keys");
            }
        }
    }

    static long[] sort(long[] keys, Communicator world) {
        int ranks = world.size();
        Arrays.sort(keys);

        // Evenly spaced samples from every rank show where to cut.
        long[] own = new long[ranks];
        Arrays.setAll(own, i -> keys[(int) ((long) i * keys.length / ranks)]);
        long[] samples = world.allGatherJoined(own);
        Arrays.sort(samples);

        long[] counts = new long[ranks];
        int rank = 0;
        for (long key : keys) {
            while (rank < ranks - 1 && key >= samples[(rank + 1) * ranks]) {
                rank++;
            }
            counts[rank]++;
        }
        long[] mine = world.allToAll(keys, counts);
        Arrays.sort(mine);
        return mine;
    }
}
