package org.braidmpi.runtime.comm;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** MPI's operations on groups, with their argument checks. */
public final class Groups {
    private Groups() {}

    public static CompareResult compare(Group one, Group other) {
        if (one.size() != other.size() || !one.peers().allMatch(other::contains)) {
            return CompareResult.UNEQUAL;
        }
        boolean sameOrder = IntStream.range(0, one.size()).allMatch(rank -> one.peer(rank) == other.peer(rank));
        return sameOrder ? CompareResult.IDENTICAL : CompareResult.SIMILAR;
    }

    public static Group union(Group first, Group second) {
        return Group.of(
                IntStream.concat(first.peers(), difference(second, first).peers())
                        .toArray());
    }

    public static Group intersection(Group one, Group other) {
        return Group.of(one.peers().filter(other::contains).toArray());
    }

    public static Group difference(Group one, Group other) {
        return Group.of(one.peers().filter(peer -> !other.contains(peer)).toArray());
    }

    /** PROC_NULL stays what it is, and one who is not in {@code to} becomes {@link Group#UNDEFINED}. */
    public static int[] translate(Group from, int @Nullable [] ranks, Group to) {
        int[] result = Arguments.given("ranks", ranks).clone();
        for (int i = 0; i < result.length; i++) {
            if (result[i] != Communicator.PROC_NULL) {
                result[i] = to.rankOf(from.peer(member(from, "ranks", i, result[i])));
            }
        }
        return result;
    }

    public static Group include(Group group, int @Nullable [] ranks) {
        int[] peers = Arguments.given("ranks", ranks).clone();
        BitSet seen = new BitSet();
        for (int i = 0; i < peers.length; i++) {
            peers[i] = group.peer(claim(group, seen, "ranks", i, peers[i]));
        }
        return Group.of(peers);
    }

    public static Group exclude(Group group, int @Nullable [] ranks) {
        return difference(group, include(group, ranks));
    }

    /** Each range is a first rank, a last one and a stride. */
    public static Group includeRanges(Group group, int @Nullable [] @Nullable [] ranges) {
        IntStream.Builder peers = IntStream.builder();
        BitSet seen = new BitSet();
        int[][] rows = Arguments.given("ranges", ranges);
        for (int i = 0; i < rows.length; i++) {
            int[] range = Arguments.entries("ranges[" + i + "]", rows[i], 3);
            long last = range[1];
            int stride = range[2];
            if (stride == 0 || (last - range[0]) * stride < 0) {
                throw new MpiError(
                        ErrorClass.RANK,
                        "ranges[" + i + "] is " + Arrays.toString(range)
                                + ", but its stride must lead from the first rank to the last");
            }
            for (long rank = range[0]; stride > 0 ? rank <= last : rank >= last; rank += stride) {
                peers.add(group.peer(claim(group, seen, "a rank of ranges", i, (int) rank)));
            }
        }
        return Group.of(peers.build().toArray());
    }

    public static Group excludeRanges(Group group, int @Nullable [] @Nullable [] ranges) {
        return difference(group, includeRanges(group, ranges));
    }

    private static int claim(Group group, BitSet seen, String array, int index, int rank) {
        if (seen.get(member(group, array, index, rank))) {
            throw new MpiError(ErrorClass.RANK, array + "[" + index + "] is " + rank + ", which is named twice");
        }
        seen.set(rank);
        return rank;
    }

    private static int member(Group group, String array, int index, int rank) {
        if (rank < 0 || rank >= group.size()) {
            throw Arguments.outOfRange(
                    ErrorClass.RANK, array + "[" + index + "]", rank, "the group has ranks", group.size());
        }
        return rank;
    }
}
