package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.collectives.schedule.Schedule;

/** One message along each edge of the topology, all at once. */
final class NeighborExchange {
    private NeighborExchange() {}

    /** With {@code oneBlock}, every neighbour is sent the first block. */
    static void build(Schedule s, Call call, boolean oneBlock) {
        Neighbors neighbors = call.neighbors();
        s.setShortfall(Schedule.Shortfall.HARMLESS);
        for (int i = 0; i < neighbors.sources().length; i++) {
            // In a periodic dimension of one or two ranks both neighbours are the same rank. What it sends first, to
            // its lower side, arrives on this rank's upper side.
            int block = neighbors.paired() ? i ^ 1 : i;
            int from = neighbors.sources()[block];
            if (from >= 0) {
                s.receive(
                        call.team(),
                        from,
                        call.receive().place(block),
                        call.receive().bytes(block));
            }
        }
        for (int i = 0; i < neighbors.destinations().length; i++) {
            int block = oneBlock ? 0 : i;
            int to = neighbors.destinations()[i];
            if (to >= 0) {
                s.send(call.team(), to, call.send().place(block), call.send().bytes(block));
            }
        }
    }
}
