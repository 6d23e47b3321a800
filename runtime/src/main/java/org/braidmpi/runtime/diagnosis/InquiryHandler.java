package org.braidmpi.runtime.diagnosis;

import org.braidmpi.bml.Bml;
import org.braidmpi.rte.bootstrap.ReportLine;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/** Answers the launcher's inquiries, each on a thread of its own. Until the first, nothing else of this is loaded. */
public final class InquiryHandler implements ReportLine.Witness {
    private final Rank rank;
    private final Bml bml;
    private final ReportLine line;
    private @Nullable SnapshotTaker observation;

    private InquiryHandler(Rank rank, Bml bml, ReportLine line) {
        this.bml = bml;
        this.rank = rank;
        this.line = line;
    }

    public static void install(Rank rank, Bml bml, @Nullable ReportLine line) {
        if (line != null) {
            line.answerWith(new InquiryHandler(rank, bml, line));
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
            line.report(ReportTopic.SILENT, new byte[0]);
        }
    }

    private synchronized void answer(boolean withStacks) {
        try {
            if (observation == null) {
                observation = new SnapshotTaker(rank, bml);
            }
            line.report(ReportTopic.STATE, observation.take(withStacks).encode());
        } catch (RuntimeException | OutOfMemoryError e) {
            rank.peers().warn("cannot say what this rank is doing: " + e);
            line.report(ReportTopic.SILENT, new byte[0]);
        }
    }
}
