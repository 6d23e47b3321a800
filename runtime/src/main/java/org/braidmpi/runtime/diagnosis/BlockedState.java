package org.braidmpi.runtime.diagnosis;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;

/**
 * A rank in which nothing will happen unless another rank acts.
 *
 * @param activity changes whenever anything happens in the rank
 * @param exits how many ranks it knows to have exited without Finalize
 * @param finalizing whether it only waits for the others to call Finalize
 * @param closing whether it waits in a call that may stand in a {@code finally} block
 * @param needs the ranks whose acts could move it; {@link #EVERYBODY} stands for all
 * @param sent the fragments that it has sent, by peer
 * @param received the fragments that it has handled, by peer
 */
record BlockedState(
        long activity,
        int exits,
        boolean finalizing,
        boolean closing,
        Set<Integer> needs,
        Map<Integer, Long> sent,
        Map<Integer, Long> received) {
    static final int EVERYBODY = -1;

    /** What stands for a rank that has exited. */
    static final BlockedState EXITED = new BlockedState(0, 0, true, false, Set.of(), Map.of(), Map.of());

    void writeTo(FieldWriter out) {
        out.longInteger(activity).integer(exits).flag(finalizing).flag(closing).integer(needs.size());
        needs.forEach(out::integer);
        for (Map<Integer, Long> counts : List.of(sent, received)) {
            out.integer(counts.size());
            counts.forEach((peer, count) -> out.integer(peer).longInteger(count));
        }
    }

    static BlockedState readFrom(FieldReader in) {
        return new BlockedState(
                in.longInteger(),
                in.integer(),
                in.flag(),
                in.flag(),
                Stream.generate(in::integer).limit(in.integer()).collect(Collectors.toSet()),
                readCounts(in),
                readCounts(in));
    }

    private static Map<Integer, Long> readCounts(FieldReader in) {
        Map<Integer, Long> counts = new HashMap<>();
        for (int left = in.integer(); left > 0; left--) {
            counts.put(in.integer(), in.longInteger());
        }
        return counts;
    }

    /**
     * The largest set of these ranks that nothing can move: none needs a rank outside it, and nothing is on its way
     * inside it. A cycle would prove nothing, since a wildcard or a wait for any request can be met from outside the
     * cycle. The result is empty if all of them are merely in Finalize.
     */
    static Set<Integer> stuck(Map<Integer, BlockedState> ranks, int jobSize) {
        Set<Integer> stuck = new TreeSet<>(ranks.keySet());
        for (Map.Entry<Integer, BlockedState> sender : ranks.entrySet()) {
            for (Map.Entry<Integer, Long> count : sender.getValue().sent.entrySet()) {
                BlockedState receiver = ranks.get(count.getKey());
                if (receiver != null && receiver.received.getOrDefault(sender.getKey(), 0L) < count.getValue()) {
                    stuck.remove(count.getKey());
                }
            }
        }
        boolean shrank = true;
        while (shrank) {
            shrank = false;
            for (Iterator<Integer> members = stuck.iterator(); members.hasNext(); ) {
                Set<Integer> needs = Objects.requireNonNull(ranks.get(members.next())).needs;
                if (needs.contains(EVERYBODY) ? stuck.size() < jobSize : !stuck.containsAll(needs)) {
                    members.remove();
                    shrank = true;
                }
            }
        }
        for (int rank : stuck) {
            if (!Objects.requireNonNull(ranks.get(rank)).finalizing) {
                return stuck;
            }
        }
        return Set.of();
    }
}
