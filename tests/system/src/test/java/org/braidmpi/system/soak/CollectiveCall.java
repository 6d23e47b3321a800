package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;

/** One random collective, blocking or not. Each rank describes the same data with a datatype of its own. */
final class CollectiveCall {
    private final Step step;
    private final Intracomm comm;
    private final List<Request> pending;
    private final Kind kind;
    private final boolean blocking;
    private final Element element;
    private final int length;
    private final int root;
    private final long key;

    private enum Kind {
        BCAST,
        GATHER,
        SCATTER,
        ALL_GATHER,
        ALL_GATHER_V,
        ALL_TO_ALL,
        ALL_TO_ALL_V,
        REDUCE,
        ALL_REDUCE,
        ALL_REDUCE_IN_PLACE,
        ALL_REDUCE_PERSISTENT,
        REDUCE_SCATTER,
        SCAN
    }

    private interface Blocking {
        void run() throws MPIException;
    }

    private interface Nonblocking {
        Request start() throws MPIException;
    }

    private CollectiveCall(Step step, List<Request> pending) {
        this.step = step;
        this.pending = pending;
        comm = step.comm;
        kind = Kind.values()[step.plan.nextInt(Kind.values().length)];
        blocking = step.plan.nextInt(3) > 0;
        element = reduces() ? Element.anyNumber(step.plan) : Element.any(step.plan);
        length = step.length(element);
        root = step.plan.nextInt(step.size);
        key = step.plan.nextLong();
    }

    /** Several calls, of which the nonblocking ones stay in flight to the end. */
    static void run(Step step) throws MPIException {
        List<Request> pending = new ArrayList<>();
        Op ordered = Op.ofLongs(CollectiveCall::compose, false);
        for (int left = step.plan.nextInt(1, 6); left > 0; left--) {
            CollectiveCall call = new CollectiveCall(step, pending);
            if (call.reduces()) {
                call.reduce(ordered);
            } else {
                call.move();
            }
        }
        step.compute();
        Request.waitAll(pending.toArray(Request[]::new));
        for (Request request : pending) {
            request.free();
        }
        ordered.free();
    }

    /** Composes two maps x * a + b, each packed in a long. It is associative, and the order matters. */
    private static long compose(long first, long second) {
        int factor = (int) (first >> 32);
        return (long) (factor * (int) (second >> 32)) << 32 | (factor * (int) second + (int) first) & 0xffff_ffffL;
    }

    private boolean reduces() {
        return kind.compareTo(Kind.REDUCE) >= 0;
    }

    private IntToLongFunction block(int from, int to) {
        return Step.values(element, key, from * step.size + to);
    }

    private String name() {
        return (blocking ? "" : "nonblocking ") + kind + " of " + length + " on " + step.size + " ranks, root " + root;
    }

    private void call(Blocking now, Nonblocking later) throws MPIException {
        if (blocking) {
            now.run();
        } else {
            pending.add(later.start());
        }
    }

    private void move() throws MPIException {
        int me = step.rank;
        boolean deals = kind == Kind.SCATTER || kind == Kind.ALL_TO_ALL || kind == Kind.ALL_TO_ALL_V;
        Data out = step.data("the source of " + name(), element, length, deals ? step.size : 1);
        for (int to = 0; to < (deals ? step.size : 1); to++) {
            out.fill(to * length, length, block(me, to));
        }
        Data in = step.data(name(), element, length, step.size);
        Object s = out.buffer;
        Object r = in.buffer;
        Datatype st = out.type();
        Datatype rt = in.type();
        int sc = out.count(length);
        int rc = in.count(length);
        switch (kind) {
            case BCAST -> {
                (me == root ? in.fill(0, length, block(root, 0)) : in).expect(0, length, block(root, 0));
                call(() -> comm.bcast(r, rc, rt, root), () -> comm.iBcast(r, rc, rt, root));
            }
            case SCATTER -> {
                in.expect(0, length, block(root, me));
                call(() -> comm.scatter(s, sc, st, r, rc, rt, root), () -> comm.iScatter(s, sc, st, r, rc, rt, root));
            }
            case GATHER -> {
                expectFromEach(in, me == root ? step.size : 0, 0);
                call(() -> comm.gather(s, sc, st, r, rc, rt, root), () -> comm.iGather(s, sc, st, r, rc, rt, root));
            }
            case ALL_GATHER -> {
                expectFromEach(in, step.size, 0);
                call(() -> comm.allGather(s, sc, st, r, rc, rt), () -> comm.iAllGather(s, sc, st, r, rc, rt));
            }
            case ALL_GATHER_V -> {
                // The root gives nothing, and the blocks lie in reverse.
                int[] counts = new int[step.size];
                int[] places = new int[step.size];
                for (int from = 0; from < step.size; from++) {
                    counts[from] = from == root ? 0 : rc;
                    places[from] = (step.size - 1 - from) * rc;
                    in.expect((step.size - 1 - from) * length, from == root ? 0 : length, block(from, 0));
                }
                int given = me == root ? 0 : sc;
                call(
                        () -> comm.allGatherv(s, given, st, r, counts, places, rt),
                        () -> comm.iAllGatherv(s, given, st, r, counts, places, rt));
            }
            case ALL_TO_ALL_V -> unevenAllToAll(out, in);
            default -> {
                expectFromEach(in, step.size, me);
                call(() -> comm.allToAll(s, sc, st, r, rc, rt), () -> comm.iAllToAll(s, sc, st, r, rc, rt));
            }
        }
    }

    /** The root sends to all, and any other rank only to the next, so that some have far more to send than others. */
    private void unevenAllToAll(Data out, Data in) throws MPIException {
        int[] sent = new int[step.size];
        int[] received = new int[step.size];
        int[] from = new int[step.size];
        int[] to = new int[step.size];
        for (int other = 0; other < step.size; other++) {
            sent[other] = step.rank == root || other == (step.rank + 1) % step.size ? out.count(length) : 0;
            boolean comes = other == root || step.rank == (other + 1) % step.size;
            received[other] = comes ? in.count(length) : 0;
            from[other] = other * out.count(length);
            to[other] = other * in.count(length);
            in.expect(other * length, comes ? length : 0, block(other, step.rank));
        }
        Datatype st = out.type();
        Datatype rt = in.type();
        call(
                () -> comm.allToAllv(out.buffer, sent, from, st, in.buffer, received, to, rt),
                () -> comm.iAllToAllv(out.buffer, sent, from, st, in.buffer, received, to, rt));
    }

    private void expectFromEach(Data in, int ranks, int to) {
        for (int from = 0; from < ranks; from++) {
            in.expect(from * length, length, block(from, to));
        }
    }

    private void reduce(Op ordered) throws MPIException {
        int choice = step.plan.nextInt(element == Element.LONG ? 4 : 2);
        Op op = List.of(MPI.SUM, MPI.MAX, MPI.BXOR, ordered).get(choice);
        LongBinaryOperator model = List.<LongBinaryOperator>of(
                        Long::sum, Math::max, (a, b) -> a ^ b, CollectiveCall::compose)
                .get(choice);
        int me = step.rank;
        int blocks = kind == Kind.REDUCE_SCATTER ? step.size : 1;
        Data out = step.data("the source of " + name(), Shape.plain(element), length * blocks);
        for (int to = 0; to < blocks; to++) {
            out.fill(to * length, length, block(me, to));
        }
        Data in = kind == Kind.ALL_REDUCE_IN_PLACE ? out : step.data(name(), Shape.plain(element), length);
        List<IntToLongFunction> parts = IntStream.range(0, kind == Kind.SCAN ? me + 1 : step.size)
                .mapToObj(from -> block(from, blocks > 1 ? me : 0))
                .toList();
        in.expect(0, kind == Kind.REDUCE && me != root ? 0 : length, index -> {
            long result = parts.get(0).applyAsLong(index);
            for (int from = 1; from < parts.size(); from++) {
                result = model.applyAsLong(result, parts.get(from).applyAsLong(index));
            }
            return result;
        });
        Object s = out.buffer;
        Object r = in.buffer;
        Datatype type = element.type;
        int n = length;
        switch (kind) {
            case REDUCE ->
                call(() -> comm.reduce(s, r, n, type, op, root), () -> comm.iReduce(s, r, n, type, op, root));
            case ALL_REDUCE -> call(() -> comm.allReduce(s, r, n, type, op), () -> comm.iAllReduce(s, r, n, type, op));
            case ALL_REDUCE_IN_PLACE ->
                call(() -> comm.allReduce(r, n, type, op), () -> comm.iAllReduce(r, n, type, op));
            case ALL_REDUCE_PERSISTENT -> {
                Prequest request = comm.allReduceInit(s, r, n, type, op);
                request.start();
                if (blocking) {
                    request.waitFor();
                    request.start();
                }
                pending.add(request);
            }
            case SCAN -> call(() -> comm.scan(s, r, n, type, op), () -> comm.iScan(s, r, n, type, op));
            default ->
                call(
                        () -> comm.reduceScatterBlock(s, r, n, type, op),
                        () -> comm.iReduceScatterBlock(s, r, n, type, op));
        }
    }
}
