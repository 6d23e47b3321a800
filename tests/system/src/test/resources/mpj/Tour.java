import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.*;
import mpjbuf.*;
import mpjdev.*;

/** A test suite: each part has its own Init and Finalize. */
public class Tour {
    private static Intracomm world;
    private static int rank;
    private static int size;
    private static int next;
    private static int previous;

    public static void main(String[] args) throws Exception {
        for (int part = 0; part < 4; part++) {
            MPI.Init(args);
            world = MPI.COMM_WORLD;
            rank = world.Rank();
            size = world.Size();
            next = (rank + 1) % size;
            previous = (rank + size - 1) % size;
            check("the first argument", Integer.parseInt(args[0]), rank);
            switch (part) {
                case 0 -> messages();
                case 1 -> packing();
                case 2 -> reductions();
                default -> communicators();
            }
            MPI.Finalize();
        }
        System.out.println(rank + " on " + MPI.Get_processor_name());
    }

    private static void messages() {
        double[] large = new double[16_385];
        large[16_384] = rank;
        world.Send(large, 1, 16_384, MPI.DOUBLE, next, 0);
        mpi.Status status = world.Recv(large, 1, 16_384, MPI.DOUBLE, MPI.ANY_SOURCE, 0);
        check("128 KiB", (int) large[16_384], status.source);

        int[] reused = new int[2];
        for (reused[1] = 0; reused[1] < 100; reused[1]++) {
            world.Isend(reused, 1, 1, MPI.INT, previous, 1);
        }
        mpi.Prequest receive = world.Recv_init(reused, 1, 1, MPI.INT, next, 1);
        for (int i = 0; i < 100; i++) {
            receive.Start();
            receive.Wait();
            check("a reused buffer", reused[1], i);
        }

        MPI.Buffer_attach(ByteBuffer.allocate(100 + MPI.BSEND_OVERHEAD));
        Datatype column = Datatype.Vector(2, 1, 3, MPI.INT);
        column.Commit();
        world.Bsend(new int[] {0, rank, 0, 0, 7}, 1, 1, column, next, 2);
        check("a probe", world.Probe(previous, 2).Get_count(MPI.INT), 2);
        mpi.Request.Waitany(new mpi.Request[] {world.Irecv(reused, 0, 2, MPI.INT, previous, 2)});
        check("a column", 10 * reused[0] + reused[1], 10 * previous + 7);
        MPI.Buffer_detach();
    }

    private static void packing() throws BufferException {
        RawBuffer room = BufferFactory.create(100 + MPI.SEND_OVERHEAD);
        Buffer packed = new Buffer(room, MPI.SEND_OVERHEAD, 100 + MPI.SEND_OVERHEAD);
        int position = world.Pack(new int[] {0, rank}, 1, 1, MPI.INT, packed, 0);
        position = world.Pack(new String[] {"", "four"}, 1, 1, MPI.OBJECT, packed, position);
        world.Send(packed, 0, position, MPI.PACKED, next, 0);
        packed.clear();
        world.Recv(packed, 0, position, MPI.PACKED, previous, 0);
        int[] number = new int[2];
        String[] text = new String[2];
        world.Unpack(packed, world.Unpack(packed, 0, number, 1, 1, MPI.INT), text, 1, 1, MPI.OBJECT);
        check("packed", number[1] + text[1].length(), previous + 4);
        BufferFactory.destroy(packed.getStaticBuffer());
    }

    private static void reductions() {
        double[] best = new double[3];
        world.Allreduce(new double[] {0, rank * 1.5, rank}, 1, best, 1, 1, MPI.DOUBLE2, MPI.MAXLOC);
        check("MAXLOC", (int) best[2], size - 1);
        User_function join = new User_function() {
            @Override
            public void Call(Object in, int from, Object inOut, int to, int count, Datatype type) {
                ((String[]) inOut)[to] = ((String[]) in)[from] + ((String[]) inOut)[to];
            }
        };
        String[] prefix = new String[2];
        world.Scan(new String[] {"", "" + rank}, 1, prefix, 1, 1, MPI.OBJECT, new Op(join, false));
        check("a scan", prefix[1].compareTo("0123456789".substring(0, rank + 1)), 0);
        int[] all = new int[size + 1];
        Arrays.fill(all, rank);
        world.Alltoall(all, 1, 1, MPI.INT, all, 1, 1, MPI.INT);
        check("Alltoall", all[size], size - 1);
    }

    private static void communicators() {
        Cartcomm ring = world.Create_cart(new int[] {size}, new boolean[] {true}, false);
        check("Shift", ring.Shift(0, 1).rank_dest + ring.Get().coords[0], next + rank);
        check("Compare", mpi.Comm.Compare(world, (Intracomm) world.clone()), MPI.CONGRUENT);
        check("a group", world.group.Excl(new int[] {rank}).Rank(), -1);
        if (size > 1) {
            Intercomm inter = world.Create_intercomm(world.Split(rank % 2, 0), 0, 1 - rank % 2, 0);
            check("Merge", inter.Merge(rank % 2 == 1).Size(), inter.Size() + inter.Remote_size());
        }
    }

    private static void check(String what, int found, int expected) {
        if (found != expected) {
            throw new AssertionError(what + " gave " + found + ", not " + expected);
        }
    }
}
