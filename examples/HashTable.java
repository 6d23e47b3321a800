import java.nio.LongBuffer;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * A hash table spread over all ranks, which counts how often each key is seen. No rank ever receives: a key is claimed
 * with compareAndSwap and counted with accumulate, and the ranks share out the work through a counter at rank 0.
 *
 * <pre>bin/mpirun -n 4 examples/HashTable.java</pre>
 */
public final class HashTable {
    private static final int KEYS = 1000;
    private static final int BATCHES = 40;
    private static final int BATCH_SIZE = 250;
    private static final long EMPTY = 0;

    /** Each rank's part is a counter, and then a key and a count for each slot. */
    private static final int WORK_COUNTER = 0;

    private final Win win;
    private final int ranks;
    private final int slotsPerRank;

    private HashTable(Comm comm) throws MPIException {
        ranks = comm.getSize();
        slotsPerRank = 2 * KEYS / ranks + 1;
        win = Win.allocate((1 + 2 * slotsPerRank) * Long.BYTES, Long.BYTES, MPI.INFO_NULL, comm);
    }

    private long nextBatch() throws MPIException {
        long[] batch = new long[1];
        win.fetchAndOp(new long[] {1}, batch, MPI.LONG, 0, WORK_COUNTER, MPI.SUM);
        win.flush(0);
        return batch[0];
    }

    /** Probes from the key's home slot until it finds the key, or an empty slot that it can claim. */
    private void count(long key) throws MPIException {
        int slots = ranks * slotsPerRank;
        long[] found = new long[1];
        for (int slot = Math.floorMod(Long.hashCode(key * 0x9e3779b97f4a7c15L), slots); ; slot = (slot + 1) % slots) {
            int owner = slot / slotsPerRank;
            int keyAt = 1 + 2 * (slot % slotsPerRank);
            win.compareAndSwap(new long[] {key}, new long[] {EMPTY}, found, MPI.LONG, owner, keyAt);
            win.flush(owner);
            if (found[0] == EMPTY || found[0] == key) {
                win.accumulate(new long[] {1}, 1, MPI.LONG, owner, keyAt + 1, 1, MPI.LONG, MPI.SUM);
                return;
            }
        }
    }

    /** The keys in this rank's part, after checking each one's count. */
    private int checkOwnPart() throws MPIException {
        LongBuffer part = win.getBuffer().asLongBuffer();
        int keys = 0;
        for (int keyAt = 1; keyAt < part.capacity(); keyAt += 2) {
            if (part.get(keyAt) != EMPTY) {
                keys++;
                if (part.get(keyAt + 1) != BATCHES * BATCH_SIZE / KEYS) {
                    throw new IllegalStateException("key " + part.get(keyAt) + " has the count " + part.get(keyAt + 1));
                }
            }
        }
        return keys;
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        HashTable table = new HashTable(MPI.COMM_WORLD);

        table.win.lockAll(0);
        for (long batch = table.nextBatch(); batch < BATCHES; batch = table.nextBatch()) {
            for (int i = 0; i < BATCH_SIZE; i++) {
                table.count(1 + (batch * BATCH_SIZE + i) % KEYS);
            }
        }
        table.win.unlockAll();
        table.win.fence(0);

        int[] keys = {table.checkOwnPart()};
        MPI.COMM_WORLD.allReduce(keys, 1, MPI.INT, MPI.SUM);
        if (keys[0] != KEYS) {
            throw new IllegalStateException("the table has " + keys[0] + " keys, not " + KEYS);
        }
        if (MPI.COMM_WORLD.getRank() == 0) {
            System.out.println(
                    BATCHES * BATCH_SIZE + " insertions from " + table.ranks + " ranks made " + KEYS + " keys");
        }
        table.win.free();
        MPI.Finalize();
    }
}
