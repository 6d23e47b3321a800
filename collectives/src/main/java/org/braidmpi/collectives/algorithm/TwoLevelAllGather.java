package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.HostMap;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Each leader collects its host's blocks, the leaders exchange them, and each hands all out: a block enters a host
 * once.
 */
final class TwoLevelAllGather {
    private TwoLevelAllGather() {}

    static void build(Schedule s, AlgorithmTable table, Call call) {
        Team host = call.teams().levels().host();
        Blocks receive = call.receive();
        Stages.placeOwnBlock(s, call);
        if (host.rank() != 0) {
            int rank = call.team().rank();
            s.send(host, 0, receive.place(rank), receive.bytes(rank));
        } else {
            for (int index = 1; index < host.size(); index++) {
                s.receive(host, index, receive.place(host.member(index)), receive.bytes(host.member(index)));
            }
        }
        s.await();
        if (table.gathersInFewRounds(receive.totalBytes())) {
            packed(s, table, call);
        } else {
            blockByBlock(s, table, call);
        }
    }

    /** Few messages: the blocks are packed host by host. */
    private static void packed(Schedule s, AlgorithmTable table, Call call) {
        Teams.Levels levels = call.teams().levels();
        HostMap map = levels.map();
        Blocks receive = call.receive();
        boolean asTheyLie = receive.isRegular() && levels.inRankOrder();
        long packed = asTheyLie ? Place.RECEIVE : s.temporary(receive.totalBytes());
        Team leaders = levels.leaders(0);
        if (leaders.rank() != Team.OUTSIDE) {
            long[] starts = table.scratch(map.hosts() + 1);
            long at = 0;
            for (int host = 0; host < map.hosts(); host++) {
                starts[host] = at;
                for (int position = map.start(host); position < map.start(host + 1); position++) {
                    int rank = map.rankAt(position);
                    if (host == leaders.rank()) {
                        s.copy(receive.place(rank), packed + at, receive.bytes(rank));
                    }
                    at += receive.bytes(rank);
                }
            }
            starts[map.hosts()] = at;
            BruckAllGather.append(s, leaders, packed, starts, 0);
        }
        Stages.hostBcast(s, table, levels.host(), 0, packed, receive.totalBytes());
        long at = 0;
        for (int position = 0; !asTheyLie && position < call.team().size(); position++) {
            int rank = map.rankAt(position);
            s.copy(packed + at, receive.place(rank), receive.bytes(rank));
            at += receive.bytes(rank);
        }
    }

    /** No scratch space: the hosts' blocks go round the ring of leaders, and on to each host as they come. */
    private static void blockByBlock(Schedule s, AlgorithmTable table, Call call) {
        Teams.Levels levels = call.teams().levels();
        HostMap map = levels.map();
        Blocks receive = call.receive();
        Team leaders = levels.leaders(0);
        int own = map.hostOf(call.team().rank());
        for (int round = 0; round < map.hosts(); round++) {
            int held = leaders.after(own, -round);
            if (leaders.rank() != Team.OUTSIDE && round < map.hosts() - 1) {
                int incoming = leaders.after(held, -1);
                for (int position = map.start(held); position < map.start(held + 1); position++) {
                    int rank = map.rankAt(position);
                    s.send(leaders, leaders.after(own, 1), receive.place(rank), receive.bytes(rank));
                }
                for (int position = map.start(incoming); position < map.start(incoming + 1); position++) {
                    int rank = map.rankAt(position);
                    s.receive(leaders, leaders.after(own, -1), receive.place(rank), receive.bytes(rank));
                }
            }
            for (int position = map.start(held); position < map.start(held + 1); position++) {
                int rank = map.rankAt(position);
                Stages.hostBcast(s, table, levels.host(), 0, receive.place(rank), receive.bytes(rank));
            }
            s.await();
        }
    }
}
