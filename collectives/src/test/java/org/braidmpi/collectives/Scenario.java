package org.braidmpi.collectives;

import static org.braidmpi.base.CollectiveKind.ALL_GATHER;
import static org.braidmpi.base.CollectiveKind.ALL_GATHERV;
import static org.braidmpi.base.CollectiveKind.GATHERV;
import static org.braidmpi.base.CollectiveKind.SCATTERV;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.algorithm.Family;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.reduce.UserOperation;
import org.braidmpi.datatype.type.Type;

/**
 * One collective call of all ranks, and the plain reference for its result. Ranks are numbered through both groups of
 * an intercommunicator; the root is in the first.
 */
final class Scenario {
    final CollectiveKind kind;
    final int size;
    final int remoteSize;
    int count = 1;
    int root;
    boolean inPlace;
    /** Reduces with the composition of affine maps, which does not commute, and not with SUM. */
    boolean ordered;
    /** Null gives each buffer of each rank a sort of its own. */
    Ints.Sort sort = Ints.Sort.ARRAY;

    IntFunction<ByteBuffer> direct = ByteBuffer::allocateDirect;
    long salt;
    private final Map<Integer, int[][]> prefixes = new ConcurrentHashMap<>();

    Scenario(CollectiveKind kind, int size, int remoteSize) {
        this.kind = kind;
        this.size = size;
        this.remoteSize = remoteSize;
    }

    static Scenario random(CollectiveKind kind, int size, int remoteSize, int count, Random random) {
        Scenario scenario = new Scenario(kind, size, remoteSize);
        scenario.count = count;
        scenario.root = random.nextInt(size);
        scenario.inPlace = remoteSize == 0 && random.nextInt(3) == 0;
        scenario.ordered = random.nextInt(3) == 0;
        scenario.sort = random.nextBoolean() ? null : Ints.Sort.ARRAY;
        scenario.salt = random.nextLong();
        return scenario;
    }

    static boolean worksBetweenGroups(CollectiveKind kind) {
        return kind.compareTo(CollectiveKind.SCAN) < 0;
    }

    int ranks() {
        return size + remoteSize;
    }

    /** Fills in a rank's call. */
    Part part(int rank, Call call) {
        if (kind.hasRoot()) {
            call.setRoot(root, rank == root);
        }
        Part part = new Part(rank, call);
        if (remoteSize > 0 && kind.hasRoot() && rank < size && rank != root) {
            call.sitOut();
            return part;
        }
        switch (Family.of(kind)) {
            case BARRIER -> {}
            case BCAST -> part.bcast();
            case GATHER, SCATTER, ALLGATHER, ALLTOALL -> part.exchange();
            case NEIGHBOR -> part.neighbors();
            default -> part.reduce();
        }
        return part;
    }

    @Override
    public String toString() {
        return kind + " of " + count + " among " + size + "+" + remoteSize + ", root " + root
                + (inPlace ? ", in place" : "") + (ordered ? ", ordered" : "") + ", in " + sort + ", salt " + salt;
    }

    private int hash(long a, long b, long c) {
        long mixed = (((salt + a) * 0x9e3779b97f4a7c15L + b) * 0xbf58476d1ce4e5b9L + c) * 0x94d049bb133111ebL;
        return (int) ((mixed ^ mixed >>> 29) * 0x9e3779b97f4a7c15L >>> 32);
    }

    private boolean irregular() {
        return kind.name().endsWith("V") || kind.name().endsWith("W") || kind == CollectiveKind.REDUCE_SCATTER;
    }

    /** The block that one rank sends another. It is as long as the one that comes back, as "in place" demands. */
    private int[] block(int from, int to) {
        boolean alike = kind == ALL_GATHER || kind == ALL_GATHERV;
        long pair = kind == GATHERV || alike ? from : kind == SCATTERV ? to : (from + 1L) * (to + 1);
        return values(from, alike ? 0 : to, length(pair));
    }

    private int length(long key) {
        return irregular() ? (int) (Math.floorMod(hash(key, -1, 0), 4) * (long) count / 2) : count;
    }

    private int[] values(int from, int to, int length) {
        int[] values = new int[length];
        Arrays.setAll(values, i -> hash(from, to, i));
        return values;
    }

    private static int compose(int first, int second) {
        int factor = (first >>> 16 | 1) * (second >>> 16 | 1);
        return factor << 16 | (first * (second >>> 16 | 1) + second) & 0xffff;
    }

    /** Row i is the reduction of the first i + 1 ranks of the group that starts at {@code first}. */
    private int[][] prefixes(int first, int ranks, int length, boolean all) {
        return prefixes.computeIfAbsent(first, key -> {
            int[][] rows = new int[ranks][];
            int[] sum = values(first, 0, length);
            for (int rank = 0; rank < ranks; rank++) {
                for (int i = 0; rank > 0 && i < length; i++) {
                    int value = hash(first + rank, 0, i);
                    sum[i] = ordered ? compose(sum[i], value) : sum[i] + value;
                }
                rows[rank] = all ? sum.clone() : sum;
            }
            return rows;
        });
    }

    private static int[] blank(int length) {
        int[] blank = new int[length];
        Arrays.fill(blank, Ints.UNTOUCHED);
        return blank;
    }

    /** One rank's buffers, and what they must hold afterwards. */
    final class Part {
        private final int rank;
        private final Call call;
        private final int own;
        private final int firstOther;
        private final List<Runnable> checks = new ArrayList<>();
        private final List<Runnable> resets = new ArrayList<>();

        private Part(int rank, Call call) {
            this.rank = rank;
            this.call = call;
            this.own = call.team().rank();
            this.firstOther = remoteSize > 0 && rank < size ? size : 0;
        }

        void verify() {
            checks.forEach(Runnable::run);
        }

        /** Puts the input back, for another start of a persistent request. */
        void reset() {
            resets.forEach(Runnable::run);
        }

        private void bcast() {
            Supplier<int[]> data = () -> values(root, 0, count);
            whole(call.receive(), rank == root ? data : () -> blank(count), data, count);
        }

        private void exchange() {
            Family family = Family.of(kind);
            int others = call.teams().others().size();
            boolean gathers = family != Family.SCATTER && (family != Family.GATHER || rank == root);
            boolean scatters = family == Family.ALLTOALL || (family == Family.SCATTER && rank == root);
            boolean here = inPlace && (gathers || scatters);
            if (here) {
                call.setInPlace();
            }
            IntFunction<int[]> outgoing = to -> block(rank, firstOther + to);
            IntFunction<int[]> incoming = from -> block(firstOther + from, rank);
            if (gathers) {
                IntFunction<int[]> before = from ->
                        here && (from == own || scatters) ? outgoing.apply(from) : blank(incoming.apply(from).length);
                blocks(call.receive(), others, before, incoming);
            } else if (family == Family.SCATTER && !here && (rank != root || remoteSize == 0)) {
                int[] mine = block(root, rank);
                whole(call.receive(), () -> blank(mine.length), () -> mine, mine.length);
            }
            if (scatters && !(here && gathers)) {
                blocks(call.send(), others, outgoing, outgoing);
            } else if (family != Family.SCATTER
                    && !here
                    && !(family == Family.GATHER && rank == root && remoteSize > 0)) {
                int[] mine = block(rank, root);
                whole(call.send(), () -> mine, () -> mine, mine.length);
            }
        }

        /** A periodic dimension with a step of 1, and an open one with a step of 2. */
        private void neighbors() {
            int[] around = {(rank + size - 1) % size, (rank + 1) % size, rank - 2, rank + 2 < size ? rank + 2 : -2};
            call.setNeighbors(new Neighbors(around, around, true));
            boolean alike = Family.of(kind) == Family.NEIGHBOR && kind.name().contains("GATHER");
            IntFunction<int[]> outgoing = i -> values(rank, alike ? 0 : i, length(rank));
            IntFunction<int[]> incoming =
                    i -> around[i] < 0 ? blank(count) : values(around[i], alike ? 0 : i ^ 1, length(around[i]));
            blocks(call.receive(), 4, i -> blank(incoming.apply(i).length), incoming);
            if (alike) {
                whole(call.send(), () -> outgoing.apply(0), () -> outgoing.apply(0), length(rank));
            } else {
                blocks(call.send(), 4, outgoing, outgoing);
            }
        }

        private void reduce() {
            int ranks = call.team().size();
            int others = call.teams().others().size();
            boolean scatters = Family.of(kind) == Family.REDUCE_SCATTER;
            int total = scatters ? share(ranks, ranks) : count;
            int start = scatters ? share(own, ranks) : 0;
            int length = scatters ? share(own + 1, ranks) - start : count;
            if (scatters) {
                call.shares().setIrregular(null, ranks);
                for (int i = 0; i < ranks; i++) {
                    call.shares().setBlock(i, 0, share(i + 1, ranks) - share(i, ranks), Type.INT);
                }
            }
            Type type = sortOf(call.send()).type();
            int step = (int) type.extent();
            UserOperation composition = (in, inOut, items) -> {
                for (int at = 0; at < items * step; at += step) {
                    inOut.putInt(at, compose(in.getInt(at), inOut.getInt(at)));
                }
            };
            call.setReduction(ordered ? Reduction.of(composition, false, type) : Reduction.of(Operator.SUM, Type.INT));
            Supplier<int[]> input = () -> values(rank, 0, total);
            boolean keeps = kind != CollectiveKind.REDUCE || rank == root;
            boolean here = inPlace && keeps;
            if (here) {
                call.setInPlace();
            } else if (kind != CollectiveKind.REDUCE || rank != root || remoteSize == 0) {
                whole(call.send(), input, input, total);
            }
            Supplier<int[]> before = here ? input : () -> blank(length);
            int last = kind == CollectiveKind.SCAN ? own : kind == CollectiveKind.EX_SCAN ? own - 1 : others - 1;
            Supplier<int[]> result = () -> Arrays.copyOfRange(
                    prefixes(firstOther, others, total, Family.of(kind) == Family.SCAN)[last],
                    start,
                    start + (here ? total : length));
            if (keeps) {
                whole(call.receive(), before, last < 0 ? before : result, length);
            }
        }

        /** Where a share of a reduceScatter starts. Both groups have the same total. */
        private int share(int index, int ranks) {
            long total = (long) count * size * Math.max(1, remoteSize);
            return (int) (irregular() ? total * index * index / ranks / ranks : total * index / ranks);
        }

        private void whole(Blocks side, Supplier<int[]> before, Supplier<int[]> after, int known) {
            Ints ints = buffer(side, before, after, known);
            side.setRegular(ints.storage, Ints.OFFSET, before.get().length, ints.type, 1);
        }

        /** Irregular blocks lie last first, with a gap after each. */
        private void blocks(Blocks side, int blocks, IntFunction<int[]> before, IntFunction<int[]> after) {
            Ints ints = buffer(side, () -> join(blocks, before), () -> join(blocks, after), Integer.MAX_VALUE);
            if (!irregular()) {
                side.setRegular(ints.storage, Ints.OFFSET, count, ints.type, blocks);
                return;
            }
            side.setIrregular(ints.storage, blocks);
            long at = join(blocks, after).length;
            for (int i = 0; i < blocks; i++) {
                int length = after.apply(i).length;
                at -= length + 1;
                side.setBlock(i, Ints.OFFSET + at * ints.type.extent(), length, ints.type);
            }
        }

        private int[] join(int blocks, IntFunction<int[]> content) {
            boolean gaps = irregular();
            IntBuffer all = IntBuffer.allocate(blocks * (gaps ? 2 * count + 1 : count));
            for (int i = 0; i < blocks; i++) {
                all.put(content.apply(gaps ? blocks - 1 - i : i));
                if (gaps) {
                    all.put(Ints.UNTOUCHED);
                }
            }
            return Arrays.copyOf(all.array(), all.position());
        }

        private Ints buffer(Blocks side, Supplier<int[]> before, Supplier<int[]> after, int known) {
            Ints ints = new Ints(sortOf(side), before.get(), direct);
            String name = side == call.send() ? "send" : "receive";
            checks.add(() ->
                    ints.verify(after.get(), known, () -> Scenario.this + ": " + name + " buffer of rank " + rank));
            resets.add(() -> ints.set(before.get()));
            return ints;
        }

        private Ints.Sort sortOf(Blocks side) {
            if (sort != null) {
                return sort;
            }
            int pick = Math.floorMod(hash(rank, side == call.send() ? -2 : -3, 0), 6);
            boolean reduces = kind.name().contains("REDUCE") || Family.of(kind) == Family.SCAN;
            if (reduces && ordered) {
                // A user's operation is bound to one layout.
                pick = (salt & 1) == 0 ? pick % 4 : 4 + pick % 2;
            }
            return Ints.Sort.values()[pick];
        }
    }
}
