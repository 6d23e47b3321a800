package org.braidmpi.runtime.diagnosis;

import org.braidmpi.core.bootstrap.ReportLine;
import org.braidmpi.core.bootstrap.Topic;
import org.braidmpi.runtime.Rank;
import org.jspecify.annotations.Nullable;

/** Answers the launcher's inquiries, each on a thread of its own. Until the first, nothing else of this is loaded. */
public final class Inspector implements ReportLine.Witness {
    private final Rank rank;
    private final ReportLine line;
    private @Nullable Observation observation;

    private Inspector(Rank rank, ReportLine line) {
        this.rank = rank;
        this.line = line;
    }

    public static void install(Rank rank, @Nullable ReportLine line) {
        if (line != null) {
            line.answerWith(new Inspector(rank, line));
        }
    }

    @Override
    public void onInquiry(boolean withStacks) {
        try {
            Thread answering = new Thread(() -> answer(withStacks), "braid-inspect");
            answering.setDaemon(true);
            answering.start();
        } catch (OutOfMemoryError e) {
            // Being looked at must not end a rank that is short of memory or threads.
            line.report(Topic.SILENT, new byte[0]);
        }
    }

    private synchronized void answer(boolean withStacks) {
        try {
            if (observation == null) {
                observation = new Observation(rank);
            }
            line.report(Topic.STATE, observation.take(withStacks).encode());
        } catch (RuntimeException | OutOfMemoryError e) {
            rank.bml().warn("cannot say what this rank is doing: " + e);
            line.report(Topic.SILENT, new byte[0]);
        }
    }
}
