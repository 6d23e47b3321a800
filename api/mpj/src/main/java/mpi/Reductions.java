package mpi;

import static mpi.Calls.API;
import static mpi.Calls.COLLECTIVES;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.objects.ObjectCollectives;
import org.braidmpi.runtime.objects.ObjectMessage;
import org.jspecify.annotations.Nullable;

/** Translates the collectives that reduce, for primitives and for objects. */
final class Reductions {
    private Reductions() {}

    /** Reduce, Allreduce or Scan. */
    static void run(
            String call,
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
        if (type != null && type.holdsObjects()) {
            Side send = Side.regular(sendbuf, sendoffset, count, type);
            Side receive = Side.regular(recvbuf, recvoffset, count, type);
            API.run(
                    comm,
                    call,
                    () -> objects(comm, kind, send, receive, Op.given(op).combiner(sendbuf, count, type), root));
            return;
        }
        boolean gets = kind != CollectiveKind.REDUCE || root == comm.ownRank();
        Reduction reduction = reduction(call, sendbuf, count, recvbuf, gets ? count : 0, type, op, count);
        boolean whole = op.isUsers() && count > 0;
        COLLECTIVES.reduce(
                call,
                comm,
                null,
                kind,
                sendbuf,
                type.bytes(sendoffset),
                recvbuf,
                type.bytes(recvoffset),
                whole ? 1 : count,
                null,
                whole ? reduction.type() : type.layout,
                reduction,
                root);
    }

    /** Makes the checks of this dialect's own, and returns what combines the primitives. */
    private static Reduction reduction(
            String call,
            @Nullable Object sendbuf,
            int sent,
            @Nullable Object recvbuf,
            int received,
            Datatype type,
            Op op,
            int itemsPerCall) {
        try {
            Reduction reduction = Op.given(op).reduction(Datatype.given("datatype", type), itemsPerCall);
            type.requireArray(
                    "sendbuf", sent > 0 ? Arguments.given(ErrorClass.BUFFER, "sendbuf", sendbuf) : null, sent);
            type.requireArray("recvbuf", recvbuf, received);
            return reduction;
        } catch (MpiError e) {
            throw API.raise(call, e);
        }
    }

    private static void objects(
            Communicator comm,
            CollectiveKind kind,
            Side send,
            Side receive,
            ObjectCollectives.Combiner combiner,
            int root) {
        ObjectCollectives call = new ObjectCollectives(comm, kind);
        @Nullable Object[] own = send.slots("send", 1)[0].read();
        Slots result = kind != CollectiveKind.REDUCE || comm.isRoot(root) ? receive.slots("recv", 1)[0] : null;
        ObjectCollectives.Delivery delivery =
                (rank, objects) -> Objects.requireNonNull(result).write(objects);
        if (kind == CollectiveKind.SCAN) {
            call.scan(own, combiner, delivery);
            return;
        }
        ObjectMessage total = call.reduce(own, combiner);
        if (kind == CollectiveKind.ALL_REDUCE) {
            call.share(total, own.length, delivery);
            return;
        }
        @Nullable ObjectMessage[] outgoing = new ObjectMessage[comm.local().size()];
        outgoing[root] = comm.ownRank() == 0 ? total : null;
        call.exchange(outgoing, fromRankZero(comm, result == null ? ObjectCollectives.NONE : own.length), delivery);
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
        String call = "Reduce_scatter";
        int size = comm.local().size();
        int total = API.local(call, () -> total(Arguments.entries("recvcounts", recvcounts, size), size));
        int own = recvcounts[comm.ownRank()];
        if (type != null && type.holdsObjects()) {
            API.run(
                    comm,
                    call,
                    () -> scatterObjects(
                            comm,
                            new Slots("sendbuf", sendbuf, sendoffset, total, type),
                            new Slots("recvbuf", recvbuf, recvoffset, own, type),
                            recvcounts,
                            type,
                            Op.given(op).combiner(sendbuf, total, type)));
            return;
        }
        Reduction reduction = reduction(call, sendbuf, total, recvbuf, own, type, op, 1);
        COLLECTIVES.reduce(
                call,
                comm,
                null,
                CollectiveKind.REDUCE_SCATTER,
                sendbuf,
                type.bytes(sendoffset),
                recvbuf,
                type.bytes(recvoffset),
                0,
                recvcounts,
                type.layout,
                reduction,
                0);
    }

    private static void scatterObjects(
            Communicator comm,
            Slots sent,
            Slots result,
            int[] recvcounts,
            Datatype type,
            ObjectCollectives.Combiner combiner) {
        int size = comm.local().size();
        ObjectCollectives call = new ObjectCollectives(comm, CollectiveKind.REDUCE_SCATTER);
        ObjectMessage whole = call.reduce(sent.read(), combiner);
        int[] shares = new int[size];
        Arrays.setAll(shares, rank -> recvcounts[rank] * type.Size());
        ObjectMessage[] outgoing = comm.ownRank() == 0 ? call.split(whole, shares) : new ObjectMessage[size];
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
        Arrays.fill(expected, ObjectCollectives.NONE);
        expected[0] = count;
        return expected;
    }
}
