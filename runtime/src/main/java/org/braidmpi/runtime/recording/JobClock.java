package org.braidmpi.runtime.recording;

import java.util.HashSet;
import java.util.Set;
import org.braidmpi.bml.progress.RankLock;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.braidmpi.runtime.comm.Rank;

/**
 * Aligns the ranks' clocks during Init, by round trips over the job's own transports: the first rank of each host with
 * rank 0, and then every other rank with the first of its host. The error is at most half the quickest round trip.
 */
final class JobClock {
    private static final int ROUND_TRIPS = 40;

    private final Rank rank;
    /** A reading of the answering rank's clock, and that rank's offset. */
    private final long[] answer = new long[2];

    private JobClock(Rank rank) {
        this.rank = rank;
    }

    /** Collective. What to add to {@link System#nanoTime} to get the time since rank 0 came here. */
    static long offset(Rank rank) {
        RankLock lock = rank.progress().lock();
        lock.enter();
        try {
            return new JobClock(rank).align();
        } finally {
            lock.leave();
        }
    }

    private long align() {
        JobLayout layout = rank.layout();
        int self = layout.rank();
        int[] local = layout.localRanks();
        long offset = self == 0 ? -System.nanoTime() : ask(self == local[0] ? 0 : local[0]);
        Set<Integer> hosts = new HashSet<>(Set.of(layout.nodes()[0]));
        for (int other = 1; self == 0 && other < layout.size(); other++) {
            if (hosts.add(layout.nodes()[other])) {
                serve(other, offset);
            }
        }
        for (int i = 1; self == local[0] && i < local.length; i++) {
            serve(local[i], offset);
        }
        return offset;
    }

    /** Each reading was taken between the question and its answer, which bounds the difference from both sides. */
    private long ask(int teller) {
        long least = Long.MIN_VALUE;
        long most = Long.MAX_VALUE;
        for (int i = 0; i < ROUND_TRIPS; i++) {
            long asked = System.nanoTime();
            send(teller);
            receive(teller);
            least = Math.max(least, answer[0] - System.nanoTime());
            most = Math.min(most, answer[0] - asked);
        }
        // Processes of one machine usually read one clock, and an estimate could only make that worse.
        return answer[1] + (least <= 0 && most >= 0 ? 0 : least + (most - least) / 2);
    }

    private void serve(int asker, long offset) {
        for (int i = 0; i < ROUND_TRIPS; i++) {
            receive(asker);
            answer[0] = System.nanoTime();
            answer[1] = offset;
            send(asker);
        }
    }

    /** The world is free: a pair has received all of these before either of the two returns from Init. */
    private void send(int to) {
        rank.pointToPoint().send(rank.world(), answer, 0, answer.length, Type.LONG, to, 0);
    }

    private void receive(int from) {
        rank.pointToPoint()
                .receive(rank.world(), answer, 0, answer.length, Type.LONG, from, 0)
                .recycle();
    }
}
