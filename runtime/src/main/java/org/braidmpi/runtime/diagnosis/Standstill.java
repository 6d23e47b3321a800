package org.braidmpi.runtime.diagnosis;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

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
record Standstill(
        long activity,
        int exits,
        boolean finalizing,
        boolean closing,
        Set<Integer> needs,
        Map<Integer, Long> sent,
        Map<Integer, Long> received) {
    static final int EVERYBODY = -1;

    /** What stands for a rank that has exited. */
    static final Standstill EXITED = new Standstill(0, 0, true, false, Set.of(), Map.of(), Map.of());

    void write(DataOutputStream out) throws IOException {
        out.writeLong(activity);
        out.writeInt(exits);
        out.writeBoolean(finalizing);
        out.writeBoolean(closing);
        out.writeInt(needs.size());
        for (int rank : needs) {
            out.writeInt(rank);
        }
        write(out, sent);
        write(out, received);
    }

    static Standstill read(DataInputStream in) throws IOException {
        long activity = in.readLong();
        int exits = in.readInt();
        boolean finalizing = in.readBoolean();
        boolean closing = in.readBoolean();
        Set<Integer> needs = new HashSet<>();
        for (int left = in.readInt(); left > 0; left--) {
            needs.add(in.readInt());
        }
        return new Standstill(activity, exits, finalizing, closing, needs, readCounts(in), readCounts(in));
    }

    private static void write(DataOutputStream out, Map<Integer, Long> counts) throws IOException {
        out.writeInt(counts.size());
        for (Map.Entry<Integer, Long> entry : counts.entrySet()) {
            out.writeInt(entry.getKey());
            out.writeLong(entry.getValue());
        }
    }

    private static Map<Integer, Long> readCounts(DataInputStream in) throws IOException {
        Map<Integer, Long> counts = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            counts.put(in.readInt(), in.readLong());
        }
        return counts;
    }

    /**
     * The largest set of these ranks that nothing can move: none needs a rank outside it, and nothing is on its way
     * inside it. A cycle would prove nothing, since a wildcard or a wait for any request can be met from outside the
     * cycle. The result is empty if all of them are merely in Finalize.
     */
    static Set<Integer> stuck(Map<Integer, Standstill> ranks, int jobSize) {
        Set<Integer> stuck = new TreeSet<>(ranks.keySet());
        for (Map.Entry<Integer, Standstill> sender : ranks.entrySet()) {
            for (Map.Entry<Integer, Long> count : sender.getValue().sent.entrySet()) {
                Standstill receiver = ranks.get(count.getKey());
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
