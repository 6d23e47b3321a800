package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.HostMap;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.MessageCarrier;
import org.braidmpi.collectives.schedule.Schedule;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.collectives.schedule.Workspace;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reducer;

/**
 * Runs the schedules of all ranks in one thread, with the real runner and real data. Every send is synchronous, so a
 * schedule that needs buffering deadlocks here.
 */
final class Simulator {
    private static final Region SCRATCH = Region.allocate(4096);

    private final AlgorithmTable table;
    private final Workspace workspace = new Workspace(new BlockPool(), new Reducer());
    private final int size;
    private final int[] nodes;
    private final Node[] ranks;
    private final Map<Long, ArrayDeque<Transfer>> waiting = new HashMap<>();
    private final ArrayDeque<Node> ready = new ArrayDeque<>();
    /** Sends, each followed by its receive. Data moves only once both ranks have gone as far as they can. */
    private final ArrayDeque<Transfer> met = new ArrayDeque<>();

    private final Cursor source = new Cursor();
    private final Cursor target = new Cursor();
    private final long[] bytesIntoHost;

    private record Transfer(Node owner, boolean sends, int member, long place, long bytes, int depth) {}

    /**
     * What a run cost.
     *
     * @param rounds the longest chain of messages
     * @param steps the longest schedule
     * @param bytes the most that one rank sent, or received
     * @param peers the most ranks that one talked to
     * @param bytesIntoHost the most that one host took from the others
     */
    record Cost(int rounds, int steps, long bytes, int peers, long bytesIntoHost) {}

    /** {@code nodes} has a host for each rank; those from {@code size} on are the second group. */
    Simulator(Settings settings, int size, int[] nodes) {
        this.table = new AlgorithmTable(settings);
        this.size = size;
        this.nodes = nodes;
        this.ranks = new Node[nodes.length];
        this.bytesIntoHost = new long[Arrays.stream(nodes).max().orElseThrow() + 1];
        HostMap first = new HostMap(Arrays.copyOf(nodes, size));
        HostMap second = new HostMap(Arrays.copyOfRange(nodes, size, nodes.length));
        int rest = nodes.length - size;
        Arrays.setAll(
                ranks,
                rank -> new Node(
                        rank,
                        rank < size ? new Teams(rank, size, rest, first) : new Teams(rank - size, rest, size, second)));
    }

    Call call(int rank) {
        return ranks[rank].call;
    }

    /** What rank 0 picks for the calls as they stand. */
    Algorithm picked() {
        return table.pick(call(0));
    }

    /** Runs the scenario and checks every buffer. */
    Cost run(Scenario scenario) {
        List<Scenario.Part> parts = new ArrayList<>();
        for (Node node : ranks) {
            node.call.clear();
            node.call.begin(node.call.teams(), scenario.kind);
            parts.add(scenario.part(node.rank, node.call));
        }
        Cost cost = run(scenario.toString());
        parts.forEach(Scenario.Part::verify);
        return cost;
    }

    /** Runs the calls as they stand. */
    Cost run(String what) {
        Arrays.fill(bytesIntoHost, 0);
        for (Node node : ranks) {
            node.start();
        }
        while (!ready.isEmpty()) {
            Node node = ready.poll();
            node.done = node.runner.advance();
            node.idle = true;
            while (!met.isEmpty()) {
                deliver(met.poll(), met.poll());
            }
        }
        Cost cost = new Cost(0, 0, 0, 0, Arrays.stream(bytesIntoHost).max().orElseThrow());
        for (Node node : ranks) {
            assertTrue(node.done, () -> what + ": rank " + node.rank + " is stuck");
            assertNull(node.runner.failure(), what);
            assertTrue(node.call.kind() != CollectiveKind.BARRIER || node.heardOf.cardinality() == ranks.length, what);
            cost = new Cost(
                    Math.max(cost.rounds, node.heardAt),
                    Math.max(cost.steps, node.schedule.length()),
                    Math.max(cost.bytes, Math.max(node.bytesSent, node.bytesReceived)),
                    Math.max(cost.peers, node.peers.cardinality()),
                    cost.bytesIntoHost);
        }
        return cost;
    }

    private final class Node implements MessageCarrier {
        final int rank;
        final Call call;
        final Schedule schedule = new Schedule();
        final ScheduleRunner runner;
        final BitSet peers = new BitSet();
        /** In a barrier: the ranks that this one knows to have entered. */
        BitSet heardOf = new BitSet();

        final Map<Transfer, BitSet> told = new java.util.IdentityHashMap<>(2);
        boolean done;
        boolean idle;
        int heardAt;
        long bytesSent;
        long bytesReceived;

        Node(int rank, Teams teams) {
            this.rank = rank;
            this.call = new Call(teams);
            this.runner = new ScheduleRunner(workspace, schedule, call, this);
        }

        void start() {
            table.build(schedule, call);
            runner.start();
            peers.clear();
            heardOf.clear();
            heardOf.set(call.kind() == CollectiveKind.BARRIER ? rank : 0);
            done = false;
            idle = true;
            heardAt = 0;
            bytesSent = 0;
            bytesReceived = 0;
            wakeIfReady();
        }

        void wakeIfReady() {
            if (idle && !done && runner.isReady()) {
                idle = false;
                ready.add(this);
            }
        }

        @Override
        public void send(int member, long place, long bytes) {
            Transfer transfer = new Transfer(this, true, member, place, bytes, heardAt);
            told.put(transfer, (BitSet) heardOf.clone());
            meet(transfer);
        }

        @Override
        public void receive(int member, long place, long bytes) {
            meet(new Transfer(this, false, member, place, bytes, heardAt));
        }

        private void meet(Transfer mine) {
            Node peer = ranks[(mine.member + (rank < size ? 0 : size)) % ranks.length];
            peers.set(peer.rank);
            long pair =
                    (mine.sends ? (long) rank << 32 | peer.rank : (long) peer.rank << 32 | rank) * 0x9e3779b97f4a7c15L;
            ArrayDeque<Transfer> queue = waiting.computeIfAbsent(pair, key -> new ArrayDeque<>(2));
            if (queue.isEmpty() || queue.peek().sends == mine.sends) {
                queue.add(mine);
                return;
            }
            Transfer theirs = queue.poll();
            if (queue.isEmpty()) {
                waiting.remove(pair);
            }
            met.add(mine.sends ? mine : theirs);
            met.add(mine.sends ? theirs : mine);
        }
    }

    private void deliver(Transfer send, Transfer receive) {
        Node from = send.owner;
        Node to = receive.owner;
        from.runner
                .bind(source, send.place, send.bytes)
                .copyTo(
                        to.runner.bind(target, receive.place, receive.bytes),
                        Math.min(send.bytes, receive.bytes),
                        SCRATCH);
        from.bytesSent += send.bytes;
        to.bytesReceived += send.bytes;
        to.heardAt = Math.max(to.heardAt, send.depth + 1);
        to.heardOf.or(from.told.remove(send));
        if (nodes[from.rank] != nodes[to.rank]) {
            bytesIntoHost[nodes[to.rank]] += send.bytes;
        }
        assertEquals(receive.bytes, send.bytes, "a send and its receive differ in size");
        from.runner.sent();
        to.runner.received(receive.member, receive.bytes, send.bytes);
        from.wakeIfReady();
        to.wakeIfReady();
    }
}
