import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import org.braidmpi.bench.worker.Harness;
import org.braidmpi.bench.worker.Job;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;

/**
 * The twin of the package cases in the dialect of MPJ Express. The launcher compiles it, since no module can see both
 * dialects.
 */
public final class MpjWorker implements Job {
    private static final int MAX_WINDOW = 64;
    private static final int WINDOW_BYTES = 8 << 20;

    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.Rank();
    private final int ranks = world.Size();

    public static void main(String[] args) throws Exception {
        MPI.Init(args);
        new Harness(new MpjWorker()).serve(System.in, System.out);
        MPI.Finalize();
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int ranks() {
        return ranks;
    }

    @Override
    public void send(double[] values, int dest) {
        world.Send(values, 0, values.length, MPI.DOUBLE, dest, CONTROL_TAG);
    }

    @Override
    public void receive(double[] values, int source) {
        world.Recv(values, 0, values.length, MPI.DOUBLE, source, CONTROL_TAG);
    }

    @Override
    public ByteBuffer newBytes(int count) {
        throw new IllegalArgumentException("this dialect has only arrays");
    }

    @Override
    public DoubleBuffer newDoubles(int count) {
        throw new IllegalArgumentException("this dialect has only arrays");
    }

    @Override
    public Workload open(String operation, Traffic traffic) {
        Datatype type = traffic.size() % Double.BYTES == 0 ? MPI.DOUBLE : MPI.BYTE;
        if (operation.equals("stream")) {
            return stream(traffic, type);
        }
        Payload out = traffic.newPayload(traffic.size(), operation.matches("scatter|alltoall") ? ranks : 1);
        Payload in = traffic.newPayload(traffic.size(), operation.matches("(all)?gather|alltoall") ? ranks : 1);
        return switch (operation) {
            case "pingpong" -> pingPong(out, in, type, traffic.partner());
            case "barrier" -> world::Barrier;
            case "bcast" -> new Steps(ranks, () -> bcast(out, in, type));
            case "reduce" -> new Steps(ranks, () -> reduce(out, in, type));
            case "gather" -> new Steps(ranks, () -> gather(out, in, type));
            case "scatter" -> new Steps(ranks, () -> scatter(out, in, type));
            case "allreduce" -> () -> allReduce(out, in, type);
            case "allgather" -> () -> allGather(out, in, type);
            case "alltoall" -> () -> allToAll(out, in, type);
            default -> throw new IllegalArgumentException("this dialect has no operation " + operation);
        };
    }

    private record Steps(int operationsPerStep, Runnable body) implements Workload {
        @Override
        public void step() {
            body.run();
        }
    }

    private Workload pingPong(Payload out, Payload in, Datatype type, int partner) {
        return new Steps(2, () -> {
            if (partner > rank) {
                out.write(0, 0);
                world.Send(out.data, 0, out.count, type, partner, 0);
            }
            if (partner >= 0) {
                world.Recv(in.data, 0, in.count, type, partner, 0);
                in.read(0, partner, 0);
            }
            if (partner >= 0 && partner < rank) {
                out.write(0, 0);
                world.Send(out.data, 0, out.count, type, partner, 0);
            }
        });
    }

    private Workload stream(Traffic traffic, Datatype type) {
        Payload[] slots = new Payload[Math.max(2, Math.min(MAX_WINDOW, WINDOW_BYTES / Math.max(1, traffic.size())))];
        Arrays.setAll(slots, i -> traffic.newPayload(traffic.size(), 1));
        Request[] requests = new Request[slots.length];
        int partner = traffic.partner();
        return new Steps(slots.length * (ranks / 2), () -> {
            if (partner > rank) {
                sendWindow(slots, requests, type, partner);
            } else if (partner >= 0) {
                receiveWindow(slots, requests, type, partner);
            }
        });
    }

    private void sendWindow(Payload[] slots, Request[] requests, Datatype type, int partner) {
        for (int i = 0; i < slots.length; i++) {
            slots[i].write(0, i);
            requests[i] = world.Isend(slots[i].data, 0, slots[i].count, type, partner, 0);
        }
        Request.Waitall(requests);
        world.Recv(null, 0, 0, MPI.BYTE, partner, 1);
    }

    private void receiveWindow(Payload[] slots, Request[] requests, Datatype type, int partner) {
        for (int i = 0; i < slots.length; i++) {
            requests[i] = world.Irecv(slots[i].data, 0, slots[i].count, type, partner, 0);
        }
        Request.Waitall(requests);
        for (int i = 0; i < slots.length; i++) {
            slots[i].read(0, partner, i);
        }
        world.Send(null, 0, 0, MPI.BYTE, partner, 1);
    }

    private void bcast(Payload out, Payload in, Datatype type) {
        for (int root = 0; root < ranks; root++) {
            if (rank == root) {
                out.write(0, 0);
                world.Bcast(out.data, 0, out.count, type, root);
            } else {
                world.Bcast(in.data, 0, in.count, type, root);
                in.read(0, root, 0);
            }
        }
    }

    private void reduce(Payload out, Payload in, Datatype type) {
        for (int root = 0; root < ranks; root++) {
            out.write(0, root);
            world.Reduce(out.data, 0, in.data, 0, out.count, type, MPI.SUM, root);
            if (rank == root) {
                in.readSum(root);
            }
        }
    }

    private void gather(Payload out, Payload in, Datatype type) {
        for (int root = 0; root < ranks; root++) {
            out.write(0, root);
            world.Gather(out.data, 0, out.count, type, in.data, 0, in.count, type, root);
            for (int source = 0; rank == root && source < ranks; source++) {
                in.read(source, source, root);
            }
        }
    }

    private void scatter(Payload out, Payload in, Datatype type) {
        for (int root = 0; root < ranks; root++) {
            for (int dest = 0; rank == root && dest < ranks; dest++) {
                out.write(dest, dest);
            }
            world.Scatter(out.data, 0, out.count, type, in.data, 0, in.count, type, root);
            in.read(0, root, rank);
        }
    }

    private void allReduce(Payload out, Payload in, Datatype type) {
        out.write(0, 0);
        world.Allreduce(out.data, 0, in.data, 0, out.count, type, MPI.SUM);
        in.readSum(0);
    }

    private void allGather(Payload out, Payload in, Datatype type) {
        out.write(0, 0);
        world.Allgather(out.data, 0, out.count, type, in.data, 0, in.count, type);
        for (int source = 0; source < ranks; source++) {
            in.read(source, source, 0);
        }
    }

    private void allToAll(Payload out, Payload in, Datatype type) {
        for (int dest = 0; dest < ranks; dest++) {
            out.write(dest, dest);
        }
        world.Alltoall(out.data, 0, out.count, type, in.data, 0, in.count, type);
        for (int source = 0; source < ranks; source++) {
            in.read(source, source, rank);
        }
    }
}
