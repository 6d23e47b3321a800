package org.braidmpi.runtime.recording;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.progress.Waiter;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.rte.report.RankStats;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/** Gathers a rank's {@link RankStats}. A wait is shared equally among the ranks that could end it at the time. */
final class StatsCollector implements Progress.WaitListener, Needs {
    private static final long LOOK_AGAIN_NANOS = 50_000;

    private final Rank rank;
    private final Map<String, RankStats.Calls> calls = new HashMap<>();
    /** By rank, and last for any rank. */
    private final long[] waits;

    private final List<Integer> awaited = new ArrayList<>();
    /** A receive from any source, which is charged to its sender once that is known. */
    private @Nullable RecvRequest wildcard;

    private long wildcardNanos;
    private long start;
    private long looked;

    StatsCollector(Rank rank) {
        this.rank = rank;
        waits = new long[rank.layout().size() + 1];
    }

    void start() {
        start = System.nanoTime();
        rank.progress().setWaitListener(this);
    }

    void add(String call, long nanos, long bytes) {
        calls.computeIfAbsent(call, name -> new RankStats.Calls()).add(nanos, bytes);
    }

    @Override
    public void onTurn(boolean changed) {
        long now = System.nanoTime();
        if (!changed && now - looked < LOOK_AGAIN_NANOS) {
            return;
        }
        for (int peer : awaited) {
            charge(peer, (now - looked) / awaited.size());
        }
        if (wildcard != null) {
            wildcardNanos += now - looked;
            if (changed || wildcard.peer() != RecvRequest.ANY_PEER) {
                charge(wildcard.peer(), wildcardNanos);
                wildcardNanos = 0;
            }
        }
        looked = now;
        awaited.clear();
        wildcard = null;
        List<Waiter> waiters = rank.progress().waiters();
        for (Waiter waiter : waiters) {
            if (waiters.size() == 1
                    && waiter.condition() instanceof RecvRequest receive
                    && receive.peer() == RecvRequest.ANY_PEER) {
                wildcard = receive;
            } else {
                waiter.condition().tellNeeds(this);
            }
        }
    }

    private void charge(int peer, long nanos) {
        if (peer < rank.layout().size()) {
            waits[peer < 0 ? waits.length - 1 : peer] += nanos;
        }
    }

    @Override
    public void peer(int peer) {
        awaited.add(peer);
    }

    @Override
    public void anySender(long context) {
        anyRank();
    }

    @Override
    public void anyRank() {
        awaited.add(RankStats.ANY_RANK);
    }

    @Override
    public void anyOf(List<? extends Condition> choices) {
        choices.forEach(choice -> choice.tellNeeds(this));
    }

    @Override
    public void unknown() {}

    RankStats result() {
        Map<Integer, Long> byPeer = new HashMap<>();
        for (int peer = 0; peer < waits.length; peer++) {
            if (waits[peer] > 0) {
                byPeer.put(peer == waits.length - 1 ? RankStats.ANY_RANK : peer, waits[peer]);
            }
        }
        return new RankStats(System.nanoTime() - start, calls, byPeer);
    }
}
