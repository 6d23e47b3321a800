import java.io.Serializable;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;

/** A scientific tool: tasks are objects, a thread of rank 0 hands them out, and without MPI it runs alone. */
public class TaskFarm {
    private static final int TASKS = 40;
    private static final int RESULT = 1;
    private static final int WORK = 2;

    static final class Task implements Serializable {
        private static final long serialVersionUID = 1;
        int number;
        long square;
    }

    public static void main(String[] args) throws InterruptedException {
        String[] own;
        try {
            own = MPI.Init(args);
        } catch (MPIException e) {
            System.out.println("alone with " + Arrays.toString(args));
            return;
        }
        Thread master = new Thread(() -> System.out.println("sum " + handOut() + " with " + Arrays.toString(own)));
        if (MPI.COMM_WORLD.Rank() == 0) {
            master.start();
        }
        Task[] task = new Task[1];
        do {
            Request sent = MPI.COMM_WORLD.Isend(task, 0, 1, MPI.OBJECT, 0, RESULT);
            MPI.COMM_WORLD.Irecv(task, 0, 1, MPI.OBJECT, 0, WORK).Wait();
            sent.Wait();
            if (task[0] != null) {
                task[0].square = (long) task[0].number * task[0].number;
            }
        } while (task[0] != null);
        master.join();
        MPI.Finalize();
    }

    private static long handOut() {
        long sum = 0;
        for (int turn = 1; turn <= TASKS + MPI.COMM_WORLD.Size(); turn++) {
            Task[] task = new Task[1];
            Status status = MPI.COMM_WORLD.Recv(task, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, RESULT);
            sum += task[0] == null ? 0 : task[0].square;
            task[0] = turn > TASKS ? null : new Task();
            if (task[0] != null) {
                task[0].number = turn;
            }
            MPI.COMM_WORLD.Send(task, 0, 1, MPI.OBJECT, status.source, WORK);
        }
        return sum;
    }
}
