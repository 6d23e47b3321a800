import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** The soak's program in MPJ Express's dialect. It takes the arguments and prints the lines that SoakProgram does. */
public class MpjSoak {
    private static final int UNTOUCHED = -7;

    private static Intracomm world;
    private static int rank;
    private static int size;
    private static long checkedBytes;

    public static void main(String[] given) {
        String[] arguments = MPI.Init(given);
        world = MPI.COMM_WORLD;
        rank = world.Rank();
        size = world.Size();
        long seed = Long.parseLong(arguments[0].split(":")[2]);
        System.out.println("ready " + rank + " " + ProcessHandle.current().pid());
        long start = System.nanoTime();
        long[] elapsed = {0};
        long round = 0;
        for (; elapsed[0] < Long.parseLong(arguments[1]) || round < Long.parseLong(arguments[2]); round++) {
            SplittableRandom plan = new SplittableRandom(seed * 1_000_003 + round);
            int length = plan.nextInt(1 << plan.nextInt(17));
            switch (plan.nextInt(4)) {
                case 0 -> collectives(plan.nextInt(), length, plan.nextInt(size));
                case 1 -> objects(plan.nextInt(), length, plan.nextInt(size));
                default -> refill(plan, length);
            }
            elapsed[0] = (System.nanoTime() - start) / 1_000_000;
            world.Bcast(elapsed, 0, 1, MPI.LONG, 0);
        }
        long[] total = {0};
        world.Reduce(new long[] {checkedBytes}, 0, total, 0, 1, MPI.LONG, MPI.SUM, 0);
        if (rank == 0) {
            System.out.println("done " + round + " " + total[0]);
        }
        MPI.Finalize();
    }

    private static int[] values(int key, int length) {
        return IntStream.range(0, length).map(i -> (key + i) * 0x9e3779b9).toArray();
    }

    private static void expect(Object expected, Object found, String what) {
        if (!Objects.deepEquals(expected, found)) {
            throw new AssertionError("WRONG RESULT: " + what + " at rank " + rank);
        }
        checkedBytes += found instanceof int[] ints ? 4L * ints.length : 0;
    }

    /** One array serves several sends in flight, and receives show nothing before their Wait. */
    private static void refill(SplittableRandom plan, int length) {
        int key = plan.nextInt();
        int messages = plan.nextInt(1, 5);
        int stride = plan.nextInt(1, 3);
        int previous = (rank + size - 1) % size;
        Datatype spread = Datatype.Vector(length, 1, stride, MPI.INT);
        spread.Commit();
        int[] blank = new int[1 + length * stride];
        Arrays.fill(blank, UNTOUCHED);
        int[] out = new int[length];
        List<int[]> in = new ArrayList<>();
        List<Request> receives = new ArrayList<>();
        Request[] sends = new Request[messages];
        for (int m = 0; m < messages; m++) {
            in.add(blank.clone());
            receives.add(world.Irecv(in.get(m), 1, 1, spread, previous, m));
            System.arraycopy(values(key + rank * 8 + m, length), 0, out, 0, length);
            sends[m] = world.Isend(out, 0, length, MPI.INT, (rank + 1) % size, m);
        }
        Arrays.fill(out, 0);
        Request.Waitall(sends);
        world.Barrier();
        for (int m = 0; m < messages; m++) {
            expect(blank, in.get(m), "the buffer of an Irecv before its Wait");
            receives.get(m).Wait();
            int[] model = blank.clone();
            int[] sent = values(key + previous * 8 + m, length);
            IntStream.range(0, length).forEach(i -> model[1 + i * stride] = sent[i]);
            expect(model, in.get(m), "an Isend of " + length);
        }
    }

    private static void collectives(int key, int length, int root) {
        int[] both = Arrays.copyOf(values(key + rank, length), length + 1);
        world.Allreduce(both, 0, both, 1, length, MPI.INT, MPI.SUM);
        int[] sum = new int[length];
        for (int r = 0; r < size; r++) {
            int[] part = values(key + r, length);
            Arrays.setAll(sum, i -> sum[i] + part[i]);
        }
        expect(sum, Arrays.copyOfRange(both, 1, length + 1), "an Allreduce within one array");
        int[] all = new int[size * length];
        world.Allgather(values(key + rank * length, length), 0, length, MPI.INT, all, 0, length, MPI.INT);
        expect(values(key, size * length), all, "an Allgather");
        int[] part = new int[length];
        world.Scatter(all, 0, length, MPI.INT, part, 0, length, MPI.INT, root);
        expect(values(key + rank * length, length), part, "a Scatter");
    }

    private static void objects(int key, int length, int root) {
        int previous = (rank + size - 1) % size;
        int[][] rows = {values(key + rank, length), values(rank, 3)};
        int[][] got = new int[2][];
        Request send = world.Isend(rows, 0, 2, MPI.OBJECT, (rank + 1) % size, 0);
        Arrays.fill(rows[0], 0);
        world.Recv(got, 0, 2, MPI.OBJECT, previous, 0);
        send.Wait();
        expect(new int[][] {values(key + previous, length), values(previous, 3)}, got, "rows as objects");
        Object[] mixed = rank == root ? new Object[] {"text " + key, values(key, length)} : new Object[2];
        world.Bcast(mixed, 0, 2, MPI.OBJECT, root);
        expect(new Object[] {"text " + key, values(key, length)}, mixed, "a Bcast of objects");
    }
}
