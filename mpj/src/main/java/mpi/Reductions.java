package mpi;

import static org.braidmpi.collectives.call.CallForm.BLOCKING;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.reduce.Reduction;
import org.braidmpi.runtime.Arguments;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.ReductionCalls;
import org.braidmpi.runtime.objects.Parcel;
import org.braidmpi.runtime.objects.ParcelCollectives;
import org.jspecify.annotations.Nullable;

/** The collectives that reduce, for primitives and for objects. Call it inside the gate. */
final class Reductions {
    private Reductions() {}

    /** Reduce, Allreduce or Scan. */
    static void run(
            Communicator comm,
            CollectiveKind kind,
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op,
            int root) {
        if (Datatype.given("datatype", type).holdsObjects()) {
            objects(
                    comm,
                    kind,
                    Side.regular(sendbuf, sendoffset, count, type),
                    Side.regular(recvbuf, recvoffset, count, type),
                    Op.given(op).combiner(sendbuf, count, type),
                    root);
            return;
        }
        Reduction reduction = Op.given(op).reduction(type, count);
        boolean whole = op.isUsers() && count > 0;
        int items = whole ? 1 : count;
        Type layout = whole ? reduction.type() : type.layout;
        Object from = count > 0 ? Arguments.given(ErrorClass.BUFFER, "sendbuf", sendbuf) : sendbuf;
        long start = type.bytes(sendoffset);
        type.requireArray("sendbuf", sendbuf, count);
        type.requireArray("recvbuf", recvbuf, kind != CollectiveKind.REDUCE || root == comm.ownRank() ? count : 0);
        ReductionCalls calls = comm.rank().reductions();
        long target = type.bytes(recvoffset);
        if (kind == CollectiveKind.ALL_REDUCE) {
            calls.allReduce(BLOCKING, comm, from, start, recvbuf, target, items, layout, reduction);
        } else if (kind == CollectiveKind.REDUCE) {
            calls.reduce(BLOCKING, comm, from, start, recvbuf, target, items, layout, reduction, root);
        } else {
            calls.scan(BLOCKING, comm, from, start, recvbuf, target, items, layout, reduction);
        }
    }

    private static void objects(
            Communicator comm,
            CollectiveKind kind,
            Side send,
            Side receive,
            ParcelCollectives.Combiner combiner,
            int root) {
        ParcelCollectives call = new ParcelCollectives(comm, kind);
        @Nullable Object[] own = send.slots("send", 1)[0].read();
        Slots result = kind != CollectiveKind.REDUCE || comm.isRoot(root) ? receive.slots("recv", 1)[0] : null;
        ParcelCollectives.Delivery delivery =
                (rank, objects) -> Objects.requireNonNull(result).write(objects);
        if (kind == CollectiveKind.SCAN) {
            call.scan(own, combiner, delivery);
            return;
        }
        Parcel total = call.reduce(own, combiner);
        if (kind == CollectiveKind.ALL_REDUCE) {
            call.share(total, own.length, delivery);
            return;
        }
        @Nullable Parcel[] outgoing = new Parcel[comm.local().size()];
        outgoing[root] = comm.ownRank() == 0 ? total : null;
        call.exchange(outgoing, fromRankZero(comm, result == null ? ParcelCollectives.NONE : own.length), delivery);
    }

    static void scatter(
            Communicator comm,
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            Datatype type,
            Op op) {
        int size = comm.local().size();
        int total = total(Arguments.entries("recvcounts", recvcounts, size), size);
        Side send = Side.regular(sendbuf, sendoffset, total, type);
        if (!Datatype.given("datatype", type).holdsObjects()) {
            send.requireArray("sendbuf");
            type.requireArray("recvbuf", recvbuf, recvcounts[comm.ownRank()]);
            Reduction reduction = Op.given(op).reduction(type, 1);
            comm.rank()
                    .reductions()
                    .reduceScatter(
                            BLOCKING,
                            comm,
                            sendbuf,
                            send.start(),
                            recvbuf,
                            type.bytes(recvoffset),
                            recvcounts,
                            type.layout,
                            reduction);
            return;
        }
        ParcelCollectives call = new ParcelCollectives(comm, CollectiveKind.REDUCE_SCATTER);
        Slots result = new Slots("recvbuf", recvbuf, recvoffset, recvcounts[comm.ownRank()], type);
        Parcel whole = call.reduce(send.slots("send", 1)[0].read(), Op.given(op).combiner(sendbuf, total, type));
        int[] shares = new int[size];
        Arrays.setAll(shares, rank -> recvcounts[rank] * type.Size());
        Parcel[] outgoing = comm.ownRank() == 0 ? call.split(whole, shares) : new Parcel[size];
        call.exchange(outgoing, fromRankZero(comm, result.size()), (rank, objects) -> result.write(objects));
    }

    static void local(Communicator comm, Object inbuf, Object inoutbuf, int count, Datatype type, Op op) {
        if (Datatype.given("datatype", type).holdsObjects()) {
            Slots in = new Slots("inbuf", inbuf, 0, count, type);
            Slots inOut = new Slots("inoutbuf", inoutbuf, 0, count, type);
            inOut.write(Op.given(op).combiner(inoutbuf, count, type).combine(in.read(), inOut.read()));
        } else {
            type.requireArray("inbuf", inbuf, count);
            type.requireArray("inoutbuf", inoutbuf, count);
            comm.rank()
                    .reductions()
                    .reduceLocal(
                            inbuf,
                            0,
                            inoutbuf,
                            0,
                            count,
                            type.layout,
                            Op.given(op).reduction(type, count));
        }
    }

    private static int total(int[] counts, int size) {
        long total = 0;
        for (int i = 0; i < size; i++) {
            total += counts[i];
            if (counts[i] < 0 || total > Integer.MAX_VALUE) {
                throw new MpiError(
                        ErrorClass.COUNT,
                        "recvcounts[" + i + "] is " + counts[i]
                                + ", but none may be negative, and their sum must fit an array");
            }
        }
        return (int) total;
    }

    private static int[] fromRankZero(Communicator comm, int count) {
        int[] expected = new int[comm.local().size()];
        Arrays.fill(expected, ParcelCollectives.NONE);
        expected[0] = count;
        return expected;
    }
}
