package org.braidmpi.runtime.instance;

import java.nio.ByteBuffer;
import java.util.List;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.progress.ProgressSettings;
import org.braidmpi.osc.Windows;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.braidmpi.rte.bootstrap.ReportLine;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RankPart;
import org.braidmpi.runtime.diagnosis.Checker;
import org.braidmpi.runtime.diagnosis.CollectiveAudit;
import org.braidmpi.runtime.diagnosis.DeadlockWatch;
import org.braidmpi.runtime.diagnosis.InquiryHandler;
import org.braidmpi.runtime.dpm.DynamicProcesses;
import org.braidmpi.runtime.dpm.DynamicSettings;
import org.braidmpi.runtime.dpm.Intercommunicators;
import org.braidmpi.runtime.futures.Futures;
import org.braidmpi.runtime.io.OpenFiles;
import org.braidmpi.runtime.recording.Recorder;
import org.braidmpi.runtime.survival.Survival;
import org.braidmpi.runtime.window.OpenWindows;
import org.jspecify.annotations.Nullable;

/**
 * Assembles a rank in Init, and hands each part what it needs. The parts that many programs never use are made on first
 * use, inside the rank's lock, so that a job does not load their classes.
 */
public final class Instance implements RankPart {
    private final Rank rank;
    private final Bml bml;
    private final Survival survival;
    private @Nullable OpenFiles files;
    private @Nullable DynamicProcesses dynamic;
    private @Nullable OpenWindows windows;
    private @Nullable Futures futures;

    private Instance(Rank rank, Bml bml) {
        this.rank = rank;
        this.bml = bml;
        survival = new Survival(rank, bml);
    }

    public static Instance of(Rank rank) {
        return (Instance) rank.parts().get(0);
    }

    /** Init. Every rank of the job must call it; if one cannot start, the job ends. */
    public static Rank open(Bootstrap bootstrap, Settings settings, List<BtlProvider> providers, int threadLevel) {
        Bml bml = null;
        try {
            bml = Bml.open(bootstrap, settings, providers);
            Rank rank = new Rank(bootstrap, bml, threadLevel);
            rank.add(new Instance(rank, bml)).start(bootstrap.reportLine(), settings);
            return rank;
        } catch (MpiError e) {
            JobLayout layout = bootstrap.layout();
            String message = "rank " + layout.rank() + " on " + layout.hostName() + ": Init: " + e.getMessage();
            if (bml != null) {
                bml.close();
            }
            bootstrap.abort(1, message);
            throw new JobFailed(message);
        }
    }

    private void start(@Nullable ReportLine reports, Settings settings) {
        rank.add(survival);
        Progress progress = bml.progress();
        progress.setHelperFailureHandler(rank.failures());
        progress.setQueuedCheck(rank.failures());
        Checker checker = settings.get(DiagnosisSettings.CHECK) ? rank.add(new Checker(rank, bml.blocks())) : null;
        if (DiagnosisSettings.asksForRecords(settings)) {
            Recorder.start(rank, reports);
        }
        rank.add(new DeadlockWatch(rank, bml, new CollectiveAudit(rank, checker)))
                .start();
        if (!settings.get(DynamicSettings.PARENT_PORT).isEmpty()) {
            progress.lock().enter();
            try {
                dynamic().joinParents();
            } finally {
                progress.lock().leave();
            }
        }
        InquiryHandler.install(rank, bml, reports);
        progress.background().allowWatch();
        if (settings.isGiven(ProgressSettings.ASYNC_PROGRESS) && settings.get(ProgressSettings.ASYNC_PROGRESS)) {
            progress.startHelper();
        }
    }

    public Survival survival() {
        return survival;
    }

    public OpenFiles files() {
        if (files == null) {
            files = rank.add(new OpenFiles(bml.blocks(), survival));
        }
        return files;
    }

    public DynamicProcesses dynamic() {
        if (dynamic == null) {
            dynamic = rank.add(new DynamicProcesses(rank, bml));
        }
        return dynamic;
    }

    public OpenWindows windows() {
        if (windows == null) {
            windows = rank.add(new OpenWindows(new Windows(bml), survival));
        }
        return windows;
    }

    public Futures futures() {
        if (futures == null) {
            futures = rank.add(new Futures(bml.progress(), RankSlot.current()::bound));
        }
        return futures;
    }

    /** Joins two groups; see {@link Intercommunicators#create}. */
    public Communicator joinGroups(
            Communicator local, int localLeader, @Nullable Communicator bridge, int remoteLeader, int tag) {
        return new Intercommunicators(this::dynamic).create(local, localLeader, bridge, remoteLeader, tag);
    }

    /** For tests of the transports. Parts are handed the BML, and never look it up. */
    public Bml transports() {
        return bml;
    }

    /** From any thread: a zeroed direct buffer, which neighbours can read in place if it is large. */
    public ByteBuffer allocate(int bytes) {
        return bml.segments().heap().allocate(bytes);
    }
}
