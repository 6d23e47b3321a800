package mpi;

import static org.braidmpi.collectives.call.CallForm.BLOCKING;

import java.util.Arrays;
import mpjbuf.PackedBytes;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.runtime.CollectiveCalls;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.objects.Parcel;
import org.braidmpi.runtime.objects.ParcelCollectives;
import org.jspecify.annotations.Nullable;

/** The collectives that move data, for primitives and for objects. Call it inside the gate. */
final class Exchanges {
    private Exchanges() {}

    static void bcast(Communicator comm, @Nullable Object buf, int offset, int count, Datatype type, int root) {
        CollectiveCalls calls = comm.rank().collectives();
        if (Messages.isPlain(buf, Datatype.given("datatype", type))) {
            type.requireArray("buf", buf, count);
            calls.bcast(BLOCKING, comm, buf, type.bytes(offset), count, type.layout, root);
        } else if (type.holdsObjects()) {
            ParcelCollectives call = new ParcelCollectives(comm, CollectiveKind.BCAST);
            Slots slots = new Slots("buf", buf, offset, count, type);
            Parcel parcel = comm.isRoot(root) ? call.wrap(slots.read()) : null;
            call.bcast(parcel, slots.size(), root, (rank, objects) -> slots.write(objects));
        } else {
            PackedBytes packed = Messages.content(buf);
            int[] size = {packed.size()};
            calls.bcast(BLOCKING, comm, size, 0, 1, Type.INT, root);
            packed.rewind();
            packed.resize(size[0]);
            calls.bcast(BLOCKING, comm, packed.array(), 0, size[0], Type.PACKED, root);
        }
    }

    /** Allgather or Alltoall. Programs call them in inner loops, so primitives allocate nothing. */
    static void amongAll(
            Communicator comm,
            CollectiveKind kind,
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            @Nullable Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            @Nullable Datatype recvtype) {
        if (sendtype != null && sendtype.holdsObjects()) {
            Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
            objects(comm, kind, send, Side.regular(recvbuf, recvoffset, recvcount, recvtype), 0);
            return;
        }
        if (sendtype != null && recvtype != null) {
            sendtype.requireArray("sendbuf", sendbuf, sendcount);
            recvtype.requireArray("recvbuf", recvbuf, recvcount);
        }
        long start = Datatype.bytesOf(sendtype, sendoffset);
        CollectiveCalls calls = comm.rank().collectives();
        long target = Datatype.bytesOf(recvtype, recvoffset);
        Type sent = Datatype.layoutOf(sendtype);
        Type received = Datatype.layoutOf(recvtype);
        if (kind == CollectiveKind.ALL_GATHER) {
            calls.allGather(BLOCKING, comm, sendbuf, start, sendcount, sent, recvbuf, target, recvcount, received);
        } else {
            calls.allToAll(BLOCKING, comm, sendbuf, start, sendcount, sent, recvbuf, target, recvcount, received);
        }
    }

    /** Any other gather, scatter or all-to-all. */
    static void run(Communicator comm, CollectiveKind kind, Side send, Side receive, int root) {
        if ((scatters(kind) ? receive : send).holdsObjects()) {
            objects(comm, kind, send, receive, root);
            return;
        }
        boolean usesBoth = !kind.hasRoot() || root == comm.ownRank();
        if (usesBoth || !scatters(kind)) {
            send.requireArray("sendbuf");
        }
        if (usesBoth || scatters(kind)) {
            receive.requireArray("recvbuf");
        }
        primitives(comm, kind, send, receive, root);
    }

    private static boolean scatters(CollectiveKind kind) {
        return kind == CollectiveKind.SCATTER || kind == CollectiveKind.SCATTERV;
    }

    private static int blocksSent(Communicator comm, CollectiveKind kind) {
        boolean oneEach = scatters(kind) || kind == CollectiveKind.ALL_TO_ALL || kind == CollectiveKind.ALL_TO_ALLV;
        return oneEach ? comm.local().size() : 1;
    }

    private static void primitives(Communicator comm, CollectiveKind kind, Side s, Side r, int root) {
        CollectiveCalls calls = comm.rank().collectives();
        Object from = s.buf();
        Object to = r.buf();
        Type sent = s.layout();
        Type received = r.layout();
        switch (kind) {
            case GATHER ->
                calls.gather(
                        BLOCKING, comm, from, s.start(), s.count(), sent, to, r.start(), r.count(), received, root);
            case GATHERV ->
                calls.gatherv(
                        BLOCKING,
                        comm,
                        from,
                        s.start(),
                        s.count(),
                        sent,
                        to,
                        r.start(),
                        r.counts(),
                        r.displs(),
                        received,
                        root);
            case SCATTER ->
                calls.scatter(
                        BLOCKING, comm, from, s.start(), s.count(), sent, to, r.start(), r.count(), received, root);
            case SCATTERV ->
                calls.scatterv(
                        BLOCKING,
                        comm,
                        from,
                        s.start(),
                        s.counts(),
                        s.displs(),
                        sent,
                        to,
                        r.start(),
                        r.count(),
                        received,
                        root);
            case ALL_GATHERV ->
                calls.allGatherv(
                        BLOCKING,
                        comm,
                        from,
                        s.start(),
                        s.count(),
                        sent,
                        to,
                        r.start(),
                        r.counts(),
                        r.displs(),
                        received);
            case ALL_TO_ALLV ->
                calls.allToAllv(
                        BLOCKING,
                        comm,
                        from,
                        s.start(),
                        s.counts(),
                        s.displs(),
                        sent,
                        to,
                        r.start(),
                        r.counts(),
                        r.displs(),
                        received);
            default -> throw new IllegalArgumentException(kind + " has a method of its own");
        }
    }

    private static void objects(Communicator comm, CollectiveKind kind, Side send, Side receive, int root) {
        ParcelCollectives call = new ParcelCollectives(comm, kind);
        int size = comm.local().size();
        boolean scatters = scatters(kind);
        boolean gathers = kind.hasRoot() && !scatters;
        boolean isRoot = kind.hasRoot() && comm.isRoot(root);

        @Nullable Parcel[] outgoing = new Parcel[size];
        if (!scatters || isRoot) {
            Slots[] blocks = send.slots("send", blocksSent(comm, kind));
            if (gathers) {
                outgoing[root] = call.wrap(blocks[0].read());
            } else if (blocks.length == 1) {
                Arrays.fill(outgoing, call.wrap(blocks[0].read()));
            } else {
                Arrays.setAll(outgoing, rank -> call.wrap(blocks[rank].read()));
            }
        }

        int[] expected = new int[size];
        Arrays.fill(expected, ParcelCollectives.NONE);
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
