import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/**
 * Counts the primes below a million. Rank 0 hands a range to whichever worker is free, so uneven tasks balance out.
 *
 * <pre>bin/mpirun -n 4 examples/TaskFarm.java</pre>
 */
public class TaskFarm {
    static final int TASKS = 100;
    static final int RANGE = 10_000;

    // Tags tell the kinds of message apart.
    static final int TASK = 1;
    static final int RESULT = 2;
    static final int STOP = 3;

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        if (world.getRank() == 0) {
            int primes = world.getSize() > 1
                    ? manage(world)
                    : IntStream.range(0, TASKS).map(TaskFarm::countPrimes).sum();
            System.out.println(primes + " primes below " + TASKS * RANGE);
        } else {
            work(world);
        }
        MPI.Finalize();
    }

    static int manage(Intracomm world) throws MPIException {
        int primes = 0;
        int nextTask = 0;
        int workers = world.getSize() - 1;
        int[] result = new int[1];
        while (workers > 0) {
            Status status = world.recv(result, 1, MPI.INT, MPI.ANY_SOURCE, RESULT);
            primes += result[0];
            if (nextTask < TASKS) {
                world.send(new int[] {nextTask++}, 1, MPI.INT, status.getSource(), TASK);
            } else {
                world.send(new int[0], 0, MPI.INT, status.getSource(), STOP);
                workers--;
            }
        }
        return primes;
    }

    /** Each result asks for the next task. The first is empty. */
    static void work(Intracomm world) throws MPIException {
        int[] task = new int[1];
        world.send(new int[] {0}, 1, MPI.INT, 0, RESULT);
        while (world.recv(task, 1, MPI.INT, 0, MPI.ANY_TAG).getTag() == TASK) {
            world.send(new int[] {countPrimes(task[0])}, 1, MPI.INT, 0, RESULT);
        }
    }

    static int countPrimes(int task) {
        int primes = 0;
        for (int number = Math.max(2, task * RANGE); number < (task + 1) * RANGE; number++) {
            int divisor = 2;
            while (divisor * divisor <= number && number % divisor != 0) {
                divisor++;
            }
            primes += divisor * divisor > number ? 1 : 0;
        }
        return primes;
    }
}
