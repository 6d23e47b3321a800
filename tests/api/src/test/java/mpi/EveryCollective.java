package mpi;

import static mpi.IntData.assertHolds;
import static mpi.IntData.ints;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;

import java.nio.Buffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.braidmpi.runtime.comm.Arguments;
import org.junit.jupiter.api.function.Executable;

/** Calls every signature of every collective in one form and one kind of storage, and checks what it gives. */
final class EveryCollective {
    enum Form {
        BLOCKING,
        NONBLOCKING,
        PERSISTENT
    }

    private final Intracomm comm;
    private final Form form;
    private final IntData kind;
    private final int n;
    private final int size;
    private final int me;
    private final int root;
    private final int[] counts;
    private final int[] displs;
    private final int total;

    /** {@code n} is the items in a block. Irregular blocks have 0, n and 2n in turn. */
    EveryCollective(Intracomm comm, Form form, IntData kind, int n, int root) throws MPIException {
        this.comm = comm;
        this.form = form;
        this.kind = kind;
        this.n = n;
        this.root = root;
        size = comm.getSize();
        me = comm.getRank();
        counts = ints(size, rank -> (rank + 1) % 3 * n);
        displs = Arguments.starts(counts);
        total = Arrays.stream(counts).sum();
    }

    void run() throws Throwable {
        call(comm::barrier, comm::iBarrier, comm::iBarrier, comm::barrierInit);
        Object buf = me == root ? run(7, n) : kind.blank(n);
        call(
                () -> comm.bcast(buf, n, INT, root),
                () -> comm.iBcast(buf, n, INT, root),
                () -> comm.iBcast((Buffer) buf, n, INT, root),
                () -> comm.bcastInit(buf, n, INT, root));
        assertHolds(from(7, n), buf);
        gathers();
        scatters();
        allGathers();
        allToAlls();
        reductions();
        scans();
        neighbors();
    }

    private void gathers() throws Throwable {
        Object own = run(me * n, n);
        Object all = me == root ? kind.blank(size * n) : null;
        call(
                () -> comm.gather(own, n, INT, all, n, INT, root),
                () -> comm.iGather(own, n, INT, all, n, INT, root),
                () -> comm.iGather((Buffer) own, n, INT, (Buffer) all, n, INT, root),
                () -> comm.gatherInit(own, n, INT, all, n, INT, root));
        Object both = me == root ? inSlot(me * n, n, size * n) : own;
        call(
                () -> comm.gather(both, n, INT, root),
                () -> comm.iGather(both, n, INT, root),
                () -> comm.iGather((Buffer) both, n, INT, root),
                () -> comm.gatherInit(both, n, INT, root));
        Object part = run(displs[me], counts[me]);
        Object parts = kind.blank(total);
        call(
                () -> comm.gatherv(part, counts[me], INT, parts, counts, displs, INT, root),
                () -> comm.iGatherv(part, counts[me], INT, parts, counts, displs, INT, root),
                () -> comm.iGatherv((Buffer) part, counts[me], INT, (Buffer) parts, counts, displs, INT, root),
                () -> comm.gathervInit(part, counts[me], INT, parts, counts, displs, INT, root));
        Object slots = inSlot(displs[me], counts[me], total);
        if (me == root) {
            call(
                    () -> comm.gatherv(slots, counts, displs, INT, root),
                    () -> comm.iGatherv(slots, counts, displs, INT, root),
                    () -> comm.iGatherv((Buffer) slots, counts, displs, INT, root),
                    () -> comm.gathervInit(slots, counts, displs, INT, root));
            assertHolds(from(0, size * n), all);
            assertHolds(from(0, size * n), both);
            assertHolds(from(0, total), parts);
            assertHolds(from(0, total), slots);
        } else {
            call(
                    () -> comm.gatherv(part, counts[me], INT, root),
                    () -> comm.iGatherv(part, counts[me], INT, root),
                    () -> comm.iGatherv((Buffer) part, counts[me], INT, root),
                    () -> comm.gathervInit(part, counts[me], INT, root));
        }
    }

    private void scatters() throws Throwable {
        Object all = me == root ? run(0, 2 * size * n) : null;
        Object own = kind.blank(n);
        call(
                () -> comm.scatter(all, n, INT, own, n, INT, root),
                () -> comm.iScatter(all, n, INT, own, n, INT, root),
                () -> comm.iScatter((Buffer) all, n, INT, (Buffer) own, n, INT, root),
                () -> comm.scatterInit(all, n, INT, own, n, INT, root));
        assertHolds(from(me * n, n), own);
        Object both = me == root ? all : kind.blank(n);
        call(
                () -> comm.scatter(both, n, INT, root),
                () -> comm.iScatter(both, n, INT, root),
                () -> comm.iScatter((Buffer) both, n, INT, root),
                () -> comm.scatterInit(both, n, INT, root));
        assertHolds(from(me == root ? 0 : me * n, n), both);
        Object part = kind.blank(counts[me]);
        call(
                () -> comm.scatterv(all, counts, displs, INT, part, counts[me], INT, root),
                () -> comm.iScatterv(all, counts, displs, INT, part, counts[me], INT, root),
                () -> comm.iScatterv((Buffer) all, counts, displs, INT, (Buffer) part, counts[me], INT, root),
                () -> comm.scattervInit(all, counts, displs, INT, part, counts[me], INT, root));
        assertHolds(from(displs[me], counts[me]), part);
        if (me == root) {
            call(
                    () -> comm.scatterv(all, counts, displs, INT, root),
                    () -> comm.iScatterv(all, counts, displs, INT, root),
                    () -> comm.iScatterv((Buffer) all, counts, displs, INT, root),
                    () -> comm.scattervInit(all, counts, displs, INT, root));
        } else {
            Object again = kind.blank(counts[me]);
            call(
                    () -> comm.scatterv(again, counts[me], INT, root),
                    () -> comm.iScatterv(again, counts[me], INT, root),
                    () -> comm.iScatterv((Buffer) again, counts[me], INT, root),
                    () -> comm.scattervInit(again, counts[me], INT, root));
            assertHolds(from(displs[me], counts[me]), again);
        }
    }

    private void allGathers() throws Throwable {
        Object own = run(me * n, n);
        Object all = kind.blank(size * n);
        call(
                () -> comm.allGather(own, n, INT, all, n, INT),
                () -> comm.iAllGather(own, n, INT, all, n, INT),
                () -> comm.iAllGather((Buffer) own, n, INT, (Buffer) all, n, INT),
                () -> comm.allGatherInit(own, n, INT, all, n, INT));
        assertHolds(from(0, size * n), all);
        Object both = inSlot(me * n, n, size * n);
        call(
                () -> comm.allGather(both, n, INT),
                () -> comm.iAllGather(both, n, INT),
                () -> comm.iAllGather((Buffer) both, n, INT),
                () -> comm.allGatherInit(both, n, INT));
        assertHolds(from(0, size * n), both);
        Object part = run(displs[me], counts[me]);
        Object parts = kind.blank(total);
        call(
                () -> comm.allGatherv(part, counts[me], INT, parts, counts, displs, INT),
                () -> comm.iAllGatherv(part, counts[me], INT, parts, counts, displs, INT),
                () -> comm.iAllGatherv((Buffer) part, counts[me], INT, (Buffer) parts, counts, displs, INT),
                () -> comm.allGathervInit(part, counts[me], INT, parts, counts, displs, INT));
        assertHolds(from(0, total), parts);
        Object slots = inSlot(displs[me], counts[me], total);
        call(
                () -> comm.allGatherv(slots, counts, displs, INT),
                () -> comm.iAllGatherv(slots, counts, displs, INT),
                () -> comm.iAllGatherv((Buffer) slots, counts, displs, INT),
                () -> comm.allGathervInit(slots, counts, displs, INT));
        assertHolds(from(0, total), slots);
    }

    private void allToAlls() throws Throwable {
        Object out = run(me * size * n, size * n);
        int[] expected = ints(size * n, i -> i / n * size * n + me * n + i % n);
        int[] ns = ints(size, rank -> n);
        int[] at = Arguments.starts(ns);
        int[] bytes = ints(size, rank -> 4 * at[rank]);
        Datatype[] types = Collections.nCopies(size, INT).toArray(new Datatype[0]);
        Object in = kind.blank(size * n);
        call(
                () -> comm.allToAll(out, n, INT, in, n, INT),
                () -> comm.iAllToAll(out, n, INT, in, n, INT),
                () -> comm.iAllToAll((Buffer) out, n, INT, (Buffer) in, n, INT),
                () -> comm.allToAllInit(out, n, INT, in, n, INT));
        assertHolds(expected, in);
        Object inV = kind.blank(size * n);
        call(
                () -> comm.allToAllv(out, ns, at, INT, inV, ns, at, INT),
                () -> comm.iAllToAllv(out, ns, at, INT, inV, ns, at, INT),
                () -> comm.iAllToAllv((Buffer) out, ns, at, INT, (Buffer) inV, ns, at, INT),
                () -> comm.allToAllvInit(out, ns, at, INT, inV, ns, at, INT));
        assertHolds(expected, inV);
        Object inW = kind.blank(size * n);
        if (form == Form.BLOCKING && kind == IntData.DIRECT) {
            comm.allToAllw((Buffer) out, ns, bytes, types, (Buffer) inW, ns, bytes, types);
        } else {
            call(
                    () -> comm.allToAllw(out, ns, bytes, types, inW, ns, bytes, types),
                    () -> comm.iAllToAllw(out, ns, bytes, types, inW, ns, bytes, types),
                    () -> comm.iAllToAllw((Buffer) out, ns, bytes, types, (Buffer) inW, ns, bytes, types),
                    () -> comm.allToAllwInit(out, ns, bytes, types, inW, ns, bytes, types));
        }
        assertHolds(expected, inW);
    }

    private void reductions() throws Throwable {
        Object own = run(me, 2 * size * n);
        Object atRoot = kind.blank(n);
        call(
                () -> comm.reduce(own, atRoot, n, INT, SUM, root),
                () -> comm.iReduce(own, atRoot, n, INT, SUM, root),
                () -> comm.iReduce((Buffer) own, (Buffer) atRoot, n, INT, SUM, root),
                () -> comm.reduceInit(own, atRoot, n, INT, SUM, root));
        assertHolds(me == root ? sums(size, 0, n) : ints(n, i -> -1), atRoot);
        Object both = run(me, n);
        call(
                () -> comm.reduce(both, n, INT, SUM, root),
                () -> comm.iReduce(both, n, INT, SUM, root),
                () -> comm.iReduce((Buffer) both, n, INT, SUM, root),
                () -> comm.reduceInit(both, n, INT, SUM, root));
        assertHolds(me == root ? sums(size, 0, n) : from(me, n), both);
        Object sum = kind.blank(n);
        call(
                () -> comm.allReduce(own, sum, n, INT, SUM),
                () -> comm.iAllReduce(own, sum, n, INT, SUM),
                () -> comm.iAllReduce((Buffer) own, (Buffer) sum, n, INT, SUM),
                () -> comm.allReduceInit(own, sum, n, INT, SUM));
        assertHolds(sums(size, 0, n), sum);
        Object inPlace = run(me, n);
        call(
                () -> comm.allReduce(inPlace, n, INT, SUM),
                () -> comm.iAllReduce(inPlace, n, INT, SUM),
                () -> comm.iAllReduce((Buffer) inPlace, n, INT, SUM),
                () -> comm.allReduceInit(inPlace, n, INT, SUM));
        assertHolds(sums(size, 0, n), inPlace);
        Object share = kind.blank(counts[me]);
        call(
                () -> comm.reduceScatter(own, share, counts, INT, SUM),
                () -> comm.iReduceScatter(own, share, counts, INT, SUM),
                () -> comm.iReduceScatter((Buffer) own, (Buffer) share, counts, INT, SUM),
                () -> comm.reduceScatterInit(own, share, counts, INT, SUM));
        assertHolds(sums(size, displs[me], counts[me]), share);
        Object whole = run(me, total);
        call(
                () -> comm.reduceScatter(whole, counts, INT, SUM),
                () -> comm.iReduceScatter(whole, counts, INT, SUM),
                () -> comm.iReduceScatter((Buffer) whole, counts, INT, SUM),
                () -> comm.reduceScatterInit(whole, counts, INT, SUM));
        assertHolds(sums(size, displs[me], counts[me]), whole);
        Object block = kind.blank(n);
        call(
                () -> comm.reduceScatterBlock(own, block, n, INT, SUM),
                () -> comm.iReduceScatterBlock(own, block, n, INT, SUM),
                () -> comm.iReduceScatterBlock((Buffer) own, (Buffer) block, n, INT, SUM),
                () -> comm.reduceScatterBlockInit(own, block, n, INT, SUM));
        assertHolds(sums(size, me * n, n), block);
        call(
                () -> comm.reduceScatterBlock(own, n, INT, SUM),
                () -> comm.iReduceScatterBlock(own, n, INT, SUM),
                () -> comm.iReduceScatterBlock((Buffer) own, n, INT, SUM),
                () -> comm.reduceScatterBlockInit(own, n, INT, SUM));
        assertHolds(sums(size, me * n, n), own);
    }

    private void scans() throws Throwable {
        Object own = run(me, n);
        Object upTo = kind.blank(n);
        call(
                () -> comm.scan(own, upTo, n, INT, SUM),
                () -> comm.iScan(own, upTo, n, INT, SUM),
                () -> comm.iScan((Buffer) own, (Buffer) upTo, n, INT, SUM),
                () -> comm.scanInit(own, upTo, n, INT, SUM));
        assertHolds(sums(me + 1, 0, n), upTo);
        Object below = run(me, n);
        call(
                () -> comm.exScan(own, below, n, INT, SUM),
                () -> comm.iExScan(own, below, n, INT, SUM),
                () -> comm.iExScan((Buffer) own, (Buffer) below, n, INT, SUM),
                () -> comm.exScanInit(own, below, n, INT, SUM));
        assertHolds(me == 0 ? from(0, n) : sums(me, 0, n), below);
        call(
                () -> comm.scan(own, n, INT, SUM),
                () -> comm.iScan(own, n, INT, SUM),
                () -> comm.iScan((Buffer) own, n, INT, SUM),
                () -> comm.scanInit(own, n, INT, SUM));
        assertHolds(sums(me + 1, 0, n), own);
        Object both = run(me, n);
        call(
                () -> comm.exScan(both, n, INT, SUM),
                () -> comm.iExScan(both, n, INT, SUM),
                () -> comm.iExScan((Buffer) both, n, INT, SUM),
                () -> comm.exScanInit(both, n, INT, SUM));
        assertHolds(me == 0 ? from(0, n) : sums(me, 0, n), both);
    }

    /** The communicator is a ring. */
    private void neighbors() throws Throwable {
        int[] around = {(me + size - 1) % size, (me + 1) % size};
        int[] gathered = ints(2 * n, i -> around[i / n] * 2 * n + i % n);
        int[] exchanged = ints(2 * n, i -> gathered[i] + (i < n ? n : 0));
        int[] ns = {n, n};
        int[] at = {0, n};
        int[] bytes = {0, 4 * n};
        Datatype[] types = {INT, INT};
        Object out = run(me * 2 * n, 2 * n);
        Object[] in = Stream.generate(() -> kind.blank(2 * n)).limit(5).toArray();
        call(
                () -> comm.neighborAllGather(out, n, INT, in[0], n, INT),
                () -> comm.iNeighborAllGather(out, n, INT, in[0], n, INT),
                () -> comm.iNeighborAllGather((Buffer) out, n, INT, (Buffer) in[0], n, INT),
                () -> comm.neighborAllGatherInit(out, n, INT, in[0], n, INT));
        call(
                () -> comm.neighborAllGatherv(out, n, INT, in[1], ns, at, INT),
                () -> comm.iNeighborAllGatherv(out, n, INT, in[1], ns, at, INT),
                () -> comm.iNeighborAllGatherv((Buffer) out, n, INT, (Buffer) in[1], ns, at, INT),
                () -> comm.neighborAllGathervInit(out, n, INT, in[1], ns, at, INT));
        call(
                () -> comm.neighborAllToAll(out, n, INT, in[2], n, INT),
                () -> comm.iNeighborAllToAll(out, n, INT, in[2], n, INT),
                () -> comm.iNeighborAllToAll((Buffer) out, n, INT, (Buffer) in[2], n, INT),
                () -> comm.neighborAllToAllInit(out, n, INT, in[2], n, INT));
        call(
                () -> comm.neighborAllToAllv(out, ns, at, INT, in[3], ns, at, INT),
                () -> comm.iNeighborAllToAllv(out, ns, at, INT, in[3], ns, at, INT),
                () -> comm.iNeighborAllToAllv((Buffer) out, ns, at, INT, (Buffer) in[3], ns, at, INT),
                () -> comm.neighborAllToAllvInit(out, ns, at, INT, in[3], ns, at, INT));
        call(
                () -> comm.neighborAllToAllw(out, ns, bytes, types, in[4], ns, bytes, types),
                () -> comm.iNeighborAllToAllw(out, ns, bytes, types, in[4], ns, bytes, types),
                () -> comm.iNeighborAllToAllw((Buffer) out, ns, bytes, types, (Buffer) in[4], ns, bytes, types),
                () -> comm.neighborAllToAllwInit(out, ns, bytes, types, in[4], ns, bytes, types));
        for (int i = 0; i < in.length; i++) {
            assertHolds(i < 2 ? gathered : exchanged, in[i]);
        }
    }

    private void call(
            Executable blocking,
            Callable<Request> withArrays,
            Callable<Request> withBuffers,
            Callable<Prequest> persistent)
            throws Throwable {
        switch (form) {
            case BLOCKING -> blocking.execute();
            case NONBLOCKING ->
                (kind == IntData.ARRAY ? withArrays : withBuffers).call().waitFor();
            case PERSISTENT -> {
                try (Prequest request = persistent.call()) {
                    request.start();
                    request.waitFor();
                }
            }
        }
    }

    private static int[] from(int first, int length) {
        return ints(length, i -> first + i);
    }

    private Object run(int first, int length) {
        return kind.of(from(first, length));
    }

    private Object inSlot(int first, int length, int capacity) {
        return kind.of(ints(capacity, i -> i >= first && i < first + length ? i : -1));
    }

    /** Rank r contributes r + i at position i. */
    private static int[] sums(int ranks, int first, int length) {
        return ints(length, i -> ranks * (first + i) + ranks * (ranks - 1) / 2);
    }
}
