package org.braidmpi.launcher.watch;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.launcher.agent.JobFolder;
import org.braidmpi.launcher.agent.RankServer;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.jspecify.annotations.Nullable;

/** The launcher's end of all that ranks report about themselves. Any thread may call it. */
public final class JobWatch {
    /** The number of a viewer's question that wants the ranks' states, and not only the job's name. */
    public static final int WITH_RANKS = 1;

    private static final int VIEW_QUIET_MS = 1000;
    private static final int REPORT_QUIET_MS = 3000;

    private final List<String> hostOfRank;
    private final List<? extends FrameSink> agents;
    private final List<String> command;
    private final long start = System.nanoTime();
    private final @Nullable StatsReport stats;
    private final @Nullable TraceFile trace;
    private @Nullable Inquiry inquiry;
    private @Nullable JobFolder folder;
    private @Nullable RankServer door;

    public JobWatch(
            Settings settings, List<String> command, List<String> hostOfRank, List<? extends FrameSink> agents) {
        this.command = command;
        this.hostOfRank = hostOfRank;
        this.agents = agents;
        String file = settings.get(DiagnosisSettings.TRACE);
        if (DiagnosisSettings.asksForRecords(settings) && settings.get(DiagnosisSettings.CHECK)) {
            throw new LaunchError("--check changes how and when sends complete, so it cannot be combined with "
                    + (file.isEmpty() ? "--stats" : "--trace"));
        }
        stats = settings.get(DiagnosisSettings.STATS) ? new StatsReport() : null;
        trace = file.isEmpty() ? null : new TraceFile(file, hostOfRank);
    }

    /** Where no rank runs beside mpirun, there is no agent's socket for {@code braid top} to find. This makes one. */
    public synchronized void openDoor() {
        try {
            JobFolder made = JobFolder.create();
            folder = made;
            made.mark();
            door = new RankServer(made.socket(), Map.of(), question -> take(this::answerAtDoor, question));
            made.removeAbandoned();
        } catch (IOException e) {
            // The job can run without it, and can still be watched from the hosts of its ranks.
        }
    }

    private synchronized void answerAtDoor(BootstrapFrame answer) {
        Objects.requireNonNull(door).deliver(answer);
    }

    /** Takes a REPORT or a VIEW, without blocking. */
    public void take(FrameSink from, BootstrapFrame frame) {
        if (frame.kind() == BootstrapFrame.Kind.VIEW) {
            new Showing(from, frame).start();
        } else if (frame.kind() != BootstrapFrame.Kind.REPORT) {
            return;
        } else if (frame.number() < ReportTopic.STATS.ordinal()) {
            inquiry().hear(frame);
        } else if (frame.number() == ReportTopic.STATS.ordinal() && stats != null) {
            stats.add(frame.rank(), frame.body());
        } else if (frame.number() == ReportTopic.TRACE.ordinal() && trace != null) {
            trace.add(frame);
        }
    }

    /** For the message at the time limit. */
    public String waits() throws InterruptedException {
        return TimeoutReport.of(inquiry().ask(true, REPORT_QUIET_MS));
    }

    /** Once the ranks are gone: prints the statistics and completes the trace. Returns false if that failed. */
    public boolean finish() throws InterruptedException {
        closeDoor();
        if (stats != null) {
            Warnings.print(stats.text(hostOfRank.size()));
        }
        if (trace != null) {
            Warnings.print(trace.finish());
        }
        return trace == null || !trace.failed();
    }

    private synchronized void closeDoor() {
        try {
            if (door != null) {
                door.close();
            }
        } catch (IOException e) {
            // The socket goes with its folder.
        }
        if (folder != null) {
            folder.remove();
        }
    }

    private synchronized Inquiry inquiry() {
        if (inquiry == null) {
            inquiry = new Inquiry(hostOfRank, agents);
        }
        return inquiry;
    }

    private final class Showing extends Worker {
        private final FrameSink agent;
        private final BootstrapFrame question;

        Showing(FrameSink agent, BootstrapFrame question) {
            super("braid-view");
            this.agent = agent;
            this.question = question;
        }

        @Override
        protected void work() throws InterruptedException {
            List<JobView.Answer> ranks =
                    question.number() == WITH_RANKS ? inquiry().ask(false, VIEW_QUIET_MS) : List.of();
            JobView view = new JobView(
                    ProcessHandle.current().pid(),
                    ThisHost.name(),
                    shortCommand(),
                    hostOfRank.size(),
                    System.nanoTime() - start,
                    ranks);
            byte[] body = view.encode();
            // An empty answer says that the job is too large; a frame over the limit would break the agent's link.
            agent.send(new BootstrapFrame(
                    BootstrapFrame.Kind.VIEW,
                    question.rank(),
                    BootstrapFrame.VERSION,
                    body.length > BootstrapFrame.MAX_BODY ? new byte[0] : body));
        }

        private String shortCommand() {
            JavaCommand java = JavaCommand.parse(command, new java.io.File("."));
            return java == null
                    ? String.join(" ", command)
                    : (java.target() + " " + String.join(" ", java.arguments())).strip();
        }
    }
}
