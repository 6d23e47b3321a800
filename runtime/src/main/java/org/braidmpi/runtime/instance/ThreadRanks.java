package org.braidmpi.runtime.instance;

import java.util.List;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.comm.Rank;

/** Runs a job whose ranks are threads, each with a {@link RankSlot} of its own, so that a dialect's statics work. */
public final class ThreadRanks {
    private ThreadRanks() {}

    /** A rank's {@code main}: it calls Init and Finalize itself. */
    public interface Program {
        void run() throws Throwable;
    }

    public static void run(int size, Program program) {
        run(InProcessJob.onOneHost(size), Settings.DEFAULTS, Bml.providers(), program);
    }

    /** Throws {@link InProcessJob.Aborted} with the first failure. */
    public static void run(InProcessJob job, Settings settings, List<BtlProvider> providers, Program program) {
        job.run(bootstrap -> {
            RankSlot slot = new RankSlot(bootstrap, settings, providers);
            slot.bindThread();
            try {
                program.run();
                Rank rank = slot.rank();
                if (rank != null && rank.isOpen() && !rank.failures().isLetGo()) {
                    throw rank.abort(1, "it ended without calling Finalize");
                }
            } finally {
                Rank rank = slot.rank();
                if (rank != null) {
                    rank.close();
                }
                RankSlot.unbindThread();
            }
        });
    }
}
