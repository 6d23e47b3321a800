package org.braidmpi.bench.programs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Op;
import org.braidmpi.TaskPool;

/**
 * Times each of some exchanges between two ranks in two ways, in turns: with the typed API, and as a program of the
 * package {@code mpi} does it. It answers each name on its command line with the two medians.
 */
public final class ApiPairs {
    private static final int RECORDS = 100_000;
    private static final int TASKS = 20_000;
    private static final long BLOCK_NANOS = 10_000_000;

    private final Communicator world;
    private final Intracomm plain;
    private final int other;

    private record Particle(double x, double y, double z, long id) {}

    private interface Step {
        void run() throws Exception;
    }

    private ApiPairs(Communicator world) {
        this.world = world;
        plain = world.toIntracomm();
        other = 1 - world.rank();
    }

    /** Takes the number of rounds, and then names such as "pingpong:1024", whose number counts doubles. */
    public static void main(String[] args) throws Exception {
        try (Braid job = Braid.start()) {
            ApiPairs pairs = new ApiPairs(job.world());
            int rounds = Integer.parseInt(args[0]);
            for (String name : Arrays.asList(args).subList(1, args.length)) {
                if (name.equals("pool")) {
                    TaskPool.run(job.world(), pool -> emptyTasks(pool, rounds));
                } else {
                    pairs.compare(
                            name.equals("records")
                                    ? pairs.records()
                                    : pairs.arrays(name.split(":")[0], Integer.parseInt(name.split(":")[1])),
                            rounds);
                }
            }
        }
    }

    private List<Step> arrays(String operation, int count) {
        double[] out = new double[count];
        double[] in = new double[count];
        double[] both = new double[2 * count];
        return switch (operation) {
            case "pingpong" ->
                List.of(
                        () -> pingPong(() -> world.send(out, other, 0), () -> world.receiveInto(in, other, 0)),
                        () -> pingPong(
                                () -> plain.send(out, count, MPI.DOUBLE, other, 0),
                                () -> plain.recv(in, count, MPI.DOUBLE, other, 0)));
            case "sendreceive" ->
                List.of(
                        () -> world.sendReceiveInto(out, other, in, other),
                        () -> plain.sendRecv(out, count, MPI.DOUBLE, other, 0, in, count, MPI.DOUBLE, other, 0));
            case "allreduce" ->
                List.of(
                        () -> world.allReduceInto(out, in, Op.SUM),
                        () -> plain.allReduce(out, in, count, MPI.DOUBLE, MPI.SUM));
            case "allgather" ->
                List.of(
                        () -> world.allGatherInto(out, both),
                        () -> plain.allGather(out, count, MPI.DOUBLE, both, count, MPI.DOUBLE));
            default -> throw new IllegalArgumentException("there is no operation " + operation);
        };
    }

    private void pingPong(Step send, Step receive) throws Exception {
        (other == 1 ? send : receive).run();
        (other == 1 ? receive : send).run();
    }

    /** The second way keeps its two arrays of doubles from one exchange to the next. */
    private List<Step> records() {
        Particle[] particles = new Particle[RECORDS];
        Arrays.setAll(particles, i -> new Particle(i, -i, 0.5 * i, i));
        double[] out = new double[4 * RECORDS];
        double[] in = new double[4 * RECORDS];
        return List.of(
                () -> requireSame(particles, world.sendReceive(particles, other, other)),
                () -> requireSame(particles, byHand(particles, out, in)));
    }

    private Particle[] byHand(Particle[] particles, double[] out, double[] in) throws MPIException {
        for (int i = 0; i < particles.length; i++) {
            out[4 * i] = particles[i].x;
            out[4 * i + 1] = particles[i].y;
            out[4 * i + 2] = particles[i].z;
            out[4 * i + 3] = Double.longBitsToDouble(particles[i].id);
        }
        int count = plain.sendRecv(out, out.length, MPI.DOUBLE, other, 0, in, in.length, MPI.DOUBLE, other, 0)
                .getCount(MPI.DOUBLE);
        Particle[] arrived = new Particle[count / 4];
        for (int i = 0; i < arrived.length; i++) {
            arrived[i] =
                    new Particle(in[4 * i], in[4 * i + 1], in[4 * i + 2], Double.doubleToRawLongBits(in[4 * i + 3]));
        }
        return arrived;
    }

    private static void requireSame(Particle[] sent, Particle[] arrived) {
        if (!sent[sent.length - 1].equals(arrived[sent.length - 1])) {
            throw new IllegalStateException("the last record arrived as " + arrived[sent.length - 1]);
        }
    }

    private void compare(List<Step> ways, int rounds) throws Exception {
        double[][] nanos = new double[2][rounds];
        long repeats = 1;
        // As many rounds again come first, to warm up and to find how many steps fill a block.
        for (int round = -rounds; round < rounds; round++) {
            for (int turn = 0; turn < 2; turn++) {
                int way = (turn + round) & 1;
                double each = time(ways.get(way), repeats);
                nanos[way][Math.max(0, round)] = each;
                repeats = round < 0 ? world.broadcast((long) (BLOCK_NANOS / each) + 1, 0) : repeats;
            }
        }
        double[] ratios = new double[rounds];
        Arrays.setAll(ratios, round -> nanos[0][round] / nanos[1][round]);
        if (world.rank() == 0) {
            System.out.println(
                    "@ typed=" + median(nanos[0]) + " other=" + median(nanos[1]) + " ratio=" + median(ratios));
        }
    }

    private double time(Step step, long repeats) throws Exception {
        world.barrier();
        long start = System.nanoTime();
        for (long i = 0; i < repeats; i++) {
            step.run();
        }
        return (double) (System.nanoTime() - start) / repeats;
    }

    private static void emptyTasks(TaskPool pool, int rounds) throws Exception {
        double[] nanos = new double[Math.min(rounds, 9)];
        for (int round = -1; round < nanos.length; round++) {
            long start = System.nanoTime();
            List<Future<Integer>> results = new ArrayList<>();
            for (int task = 0; task < TASKS; task++) {
                results.add(pool.submit(() -> 1));
            }
            for (Future<Integer> result : results) {
                result.get();
            }
            nanos[Math.max(0, round)] = (double) (System.nanoTime() - start) / TASKS;
        }
        System.out.println("@ typed=" + median(nanos));
    }

    private static double median(double[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }
}
