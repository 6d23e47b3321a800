import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Passes a token round a ring of ranks, then tells every rank what the others got.
 *
 * <pre>bin/mpirun -n 4 examples/Hello.java</pre>
 */
public class Hello {
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int size = world.getSize();
        int next = (rank + 1) % size;
        int previous = (rank + size - 1) % size;
        int tag = 0;

        // Rank 0 starts the token off, and each of the others adds its own number before it passes it on.
        int[] token = {0};
        if (rank == 0) {
            world.send(token, 1, MPI.INT, next, tag);
            world.recv(token, 1, MPI.INT, previous, tag);
        } else {
            world.recv(token, 1, MPI.INT, previous, tag);
            world.send(new int[] {token[0] + rank}, 1, MPI.INT, next, tag);
        }
        System.out.println("Rank " + rank + " of " + size + " got " + token[0] + " from rank " + previous);

        // A collective call: every rank makes it, and every rank gets the result.
        int[] tokens = new int[size];
        world.allGather(token, 1, MPI.INT, tokens, 1, MPI.INT);
        if (rank == 0) {
            System.out.println("All tokens: " + Arrays.toString(tokens));
        }
        MPI.Finalize();
    }
}
