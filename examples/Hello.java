import java.util.List;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;

/**
 * Passes a token round a ring of ranks, then tells every rank what the others got.
 *
 * <pre>bin/mpirun -n 4 examples/Hello.java</pre>
 */
public class Hello {
    public static void main(String[] args) {
        try (Braid job = Braid.start()) {
            Communicator world = job.world();
            int rank = world.rank();
            int next = (rank + 1) % world.size();
            int previous = (rank + world.size() - 1) % world.size();

            // Rank 0 starts the token off, and each of the others adds its own number before it passes it on.
            if (rank == 0) {
                world.send(0, next);
            }
            int token = world.receive(Integer.class, previous).value();
            if (rank > 0) {
                world.send(token + rank, next);
            }
            System.out.println("Rank " + rank + " of " + world.size() + " got " + token + " from rank " + previous);

            // A collective call: every rank makes it, and every rank gets the result.
            List<Integer> tokens = world.allGather(token);
            if (rank == 0) {
                System.out.println("All tokens: " + tokens);
            }
        }
    }
}
