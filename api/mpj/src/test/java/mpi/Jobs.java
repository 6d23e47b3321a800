package mpi;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.function.Executable;

/** Runs a test's body on ranks that are threads. */
final class Jobs {
    private Jobs() {}

    static void run(int ranks, ThreadRanks.Program body) {
        ThreadRanks.run(ranks, () -> {
            MPI.Init(new String[0]);
            world().Barrier();
            body.run();
            MPI.Finalize();
        });
    }

    /** With one rank, a power of two, and an odd number. */
    static void atEachSize(ThreadRanks.Program body) {
        for (int ranks : new int[] {1, 2, 5}) {
            run(ranks, body);
        }
    }

    static void withPeers(ThreadRanks.Program body) {
        run(2, body);
        run(5, body);
    }

    static Intracomm world() {
        return MPI.COMM_WORLD;
    }

    static int rank() {
        return world().Rank();
    }

    static int size() {
        return world().Size();
    }

    static int next() {
        return (rank() + 1) % size();
    }

    static int previous() {
        return (rank() + size() - 1) % size();
    }

    static int[] ints(int... values) {
        return values;
    }

    static void assertRefused(String text, Executable call) {
        String message = assertThrows(MPIException.class, call).getMessage();
        assertTrue(message.contains(text) && message.startsWith("rank " + rank()), message);
    }
}
