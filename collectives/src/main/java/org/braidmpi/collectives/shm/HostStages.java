package org.braidmpi.collectives.shm;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Teams;

/** Takes the steps of a two-level schedule that lie within this host, on the segment of the host's ranks. */
public final class HostStages {
    private final SharedCollectives shared;
    private final SharedCollectiveSegment segment;
    private final Teams teams;
    private final Call stage;

    HostStages(SharedCollectives shared) {
        this.shared = shared;
        segment = shared.sharedSegment();
        teams = new Teams(segment.rank(), segment.ranks(), 0, null);
        stage = new Call(teams);
    }

    /** A call among the host's ranks, whose buffers the caller must set before {@link #run}. */
    public Call prepare(CollectiveKind kind, int root) {
        stage.begin(teams, kind);
        stage.setRoot(root, root == segment.rank());
        return stage;
    }

    /** Waits as a blocking call does. Returns the bytes that a bcast brought. */
    public long run(int number, AlgorithmTable table) {
        segment.beginStage(number);
        try {
            return shared.runStage(stage, table);
        } finally {
            stage.clear();
        }
    }
}
