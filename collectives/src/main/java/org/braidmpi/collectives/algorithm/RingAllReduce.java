package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Each of P pieces goes once round a ring to be summed and once more to be spread: 2 (P - 1) rounds, and the fewest
 * bytes for any P. A piece's operands come in a turned order, so the operation must commute.
 */
final class RingAllReduce {
    private RingAllReduce() {}

    static void append(Schedule s, Team team, long in, long out, long bytes, long item) {
        int size = team.size();
        int next = team.after(team.rank(), 1);
        int previous = team.after(team.rank(), -1);
        long items = bytes / item;
        if (size == 1) {
            s.copy(in, out, bytes);
        }
        int outgoing = team.rank();
        for (int round = 0; round < 2 * (size - 1); round++) {
            int incoming = team.after(outgoing, -1);
            long sendStart = items * outgoing / size * item;
            long start = items * incoming / size * item;
            long length = items * (incoming + 1) / size * item - start;
            s.send(team, next, (round == 0 ? in : out) + sendStart, items * (outgoing + 1) / size * item - sendStart);
            if (round < size - 1) {
                Stages.receiveAndReduce(s, team, previous, in + start, out + start, length);
            } else {
                s.receive(team, previous, out + start, length);
                s.await();
            }
            outgoing = incoming;
        }
    }
}
