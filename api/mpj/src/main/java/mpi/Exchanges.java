package mpi;

import static mpi.Calls.API;
import static mpi.Calls.COLLECTIVES;

import java.util.Arrays;
import mpjbuf.PackedBytes;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.objects.ObjectCollectives;
import org.braidmpi.runtime.objects.ObjectMessage;
import org.jspecify.annotations.Nullable;

/** Translates the collectives that move data, for primitives and for objects. */
final class Exchanges {
    private Exchanges() {}

    static void bcast(Communicator comm, @Nullable Object buf, int offset, int count, Datatype type, int root) {
        if (Messages.isPlain("Bcast", "buf", buf, count, "datatype", type)) {
            COLLECTIVES.bcast("Bcast", comm, null, buf, type.bytes(offset), count, type.layout, root);
        } else if (type.holdsObjects()) {
            API.run(comm, "Bcast", () -> {
                ObjectCollectives call = new ObjectCollectives(comm, CollectiveKind.BCAST);
                Slots slots = new Slots("buf", buf, offset, count, type);
                ObjectMessage message = comm.isRoot(root) ? call.wrap(slots.read()) : null;
                call.bcast(message, slots.size(), root, (rank, objects) -> slots.write(objects));
            });
        } else {
            PackedBytes packed = Messages.content(buf);
            int[] size = {packed.size()};
            COLLECTIVES.bcast("Bcast", comm, null, size, 0, 1, Type.INT, root);
            packed.rewind();
            packed.resize(size[0]);
            COLLECTIVES.bcast("Bcast", comm, null, packed.array(), 0, size[0], Type.PACKED, root);
        }
    }

    /** A gather, a scatter or an all-to-all. */
    static void run(String call, Communicator comm, CollectiveKind kind, Side out, Side in, int root) {
        if ((kind.scatters() ? in : out).holdsObjects()) {
            API.run(comm, call, () -> objects(comm, kind, out, in, root));
            return;
        }
        boolean usesBoth = !kind.hasRoot() || root == comm.ownRank();
        if (usesBoth || !kind.scatters()) {
            out.requireArray(call, "sendbuf");
        }
        if (usesBoth || kind.scatters()) {
            in.requireArray(call, "recvbuf");
        }
        COLLECTIVES.move(
                call,
                comm,
                null,
                kind,
                out.buf(),
                out.start(),
                out.count(),
                out.counts(),
                out.displs(),
                out.layout(),
                in.buf(),
                in.start(),
                in.count(),
                in.counts(),
                in.displs(),
                in.layout(),
                root);
    }

    private static void objects(Communicator comm, CollectiveKind kind, Side send, Side receive, int root) {
        ObjectCollectives call = new ObjectCollectives(comm, kind);
        int size = comm.local().size();
        boolean scatters = kind.scatters();
        boolean gathers = kind.hasRoot() && !scatters;
        boolean isRoot = kind.hasRoot() && comm.isRoot(root);

        @Nullable ObjectMessage[] outgoing = new ObjectMessage[size];
        if (!scatters || isRoot) {
            Slots[] blocks = send.slots("send", scatters || kind.isAllToAll() ? size : 1);
            if (gathers) {
                outgoing[root] = call.wrap(blocks[0].read());
            } else if (blocks.length == 1) {
                Arrays.fill(outgoing, call.wrap(blocks[0].read()));
            } else {
                Arrays.setAll(outgoing, rank -> call.wrap(blocks[rank].read()));
            }
        }

        int[] expected = new int[size];
        Arrays.fill(expected, ObjectCollectives.NONE);
        Slots[] places = receive(receive, scatters ? 1 : gathers && !isRoot ? 0 : size);
        for (int i = 0; i < places.length; i++) {
            expected[scatters ? root : i] = places[i].size();
        }
        call.exchange(outgoing, expected, (rank, objects) -> places[scatters ? 0 : rank].write(objects));
    }

    private static Slots[] receive(Side receive, int blocks) {
        return blocks == 0 ? new Slots[0] : receive.slots("recv", blocks);
    }
}
