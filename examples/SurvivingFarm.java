import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;

/**
 * Counts primes with workers that may die. Kill any rank but 0 with {@code kill -9}: its task goes to another, and the
 * answer is the same. An argument sets the number of tasks.
 *
 * <pre>bin/mpirun --with-ft ulfm -n 4 examples/SurvivingFarm.java</pre>
 */
public class SurvivingFarm {
    static final int RANGE = 100_000;

    static final int TASK = 1;
    static final int RESULT = 2;
    static final int STOP = 3;

    final Intracomm world = MPI.COMM_WORLD;
    final Queue<Integer> tasks = new ArrayDeque<>();
    final Queue<Integer> idleWorkers = new ArrayDeque<>();
    final Map<Integer, Integer> taskOfWorker = new HashMap<>();

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        // By default an error ends the job.
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        int rank = MPI.COMM_WORLD.getRank();
        System.out.println(
                "rank " + rank + " is process " + ProcessHandle.current().pid());
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 200;
        if (rank == 0) {
            System.out.println(new SurvivingFarm().manage(count) + " primes below " + (long) count * RANGE);
        } else {
            work(MPI.COMM_WORLD);
        }
        MPI.Finalize();
    }

    long manage(int count) throws MPIException {
        IntStream.range(0, count).forEach(tasks::add);
        IntStream.range(1, world.getSize()).forEach(idleWorkers::add);
        long primes = 0;
        int[] result = new int[1];
        Request receive = world.iRecv(result, 1, MPI.INT, MPI.ANY_SOURCE, RESULT);
        for (handOut(); !taskOfWorker.isEmpty(); handOut()) {
            try {
                Status status = receive.waitStatus();
                // A worker may die just after it has sent a result. Then its task has been queued again.
                if (taskOfWorker.remove(status.getSource()) != null) {
                    primes += result[0];
                    idleWorkers.add(status.getSource());
                }
                receive = world.iRecv(result, 1, MPI.INT, MPI.ANY_SOURCE, RESULT);
            } catch (MPIException e) {
                // After this class the receive is still posted, so the loop waits for the same request.
                requireClass(e, MPI.ERR_PROC_FAILED_PENDING);
                queueTasksOfTheDead();
            }
        }
        receive.close();
        for (int worker : idleWorkers) {
            tell(worker, STOP, 0);
        }
        // Any tasks are left only if every worker has died.
        return primes + tasks.stream().mapToLong(SurvivingFarm::countPrimes).sum();
    }

    void handOut() throws MPIException {
        while (!tasks.isEmpty() && !idleWorkers.isEmpty()) {
            int worker = idleWorkers.remove();
            if (tell(worker, TASK, tasks.element())) {
                taskOfWorker.put(worker, tasks.remove());
            }
        }
    }

    /** Returns false if the worker is known to be dead. True is no proof that it is alive. */
    boolean tell(int worker, int tag, int task) throws MPIException {
        try {
            world.send(new int[] {task}, 1, MPI.INT, worker, tag);
            return true;
        } catch (MPIException e) {
            requireClass(e, MPI.ERR_PROC_FAILED);
            return false;
        }
    }

    void queueTasksOfTheDead() throws MPIException {
        Group dead = world.getFailed();
        // Only those in this group, so that a later death interrupts the next wait.
        world.ackFailed(dead.getSize());
        for (int worker :
                Group.translateRanks(dead, IntStream.range(0, dead.getSize()).toArray(), world.getGroup())) {
            Integer task = taskOfWorker.remove(worker);
            if (task != null) {
                tasks.add(task);
            }
        }
    }

    static void requireClass(MPIException error, int expected) throws MPIException {
        if (error.getErrorClass() != expected) {
            throw error;
        }
    }

    static void work(Intracomm world) throws MPIException {
        int[] task = new int[1];
        while (world.recv(task, 1, MPI.INT, 0, MPI.ANY_TAG).getTag() == TASK) {
            world.send(new int[] {countPrimes(task[0])}, 1, MPI.INT, 0, RESULT);
        }
    }

    static int countPrimes(int task) {
        int primes = 0;
        for (long number = Math.max(2, (long) task * RANGE); number < (task + 1L) * RANGE; number++) {
            int divisor = 2;
            while ((long) divisor * divisor <= number && number % divisor != 0) {
                divisor++;
            }
            primes += (long) divisor * divisor > number ? 1 : 0;
        }
        return primes;
    }
}
