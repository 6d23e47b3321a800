package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.placement.HostFacts;
import org.braidmpi.launcher.placement.Level;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.braidmpi.rte.bootstrap.BootstrapSettings;
import org.jspecify.annotations.Nullable;

/**
 * Starts, serves and ends the ranks of one host: inside the launcher for its own host, else in a {@link RemoteAgent}.
 */
public final class Agent implements FrameSink {
    /** How many pieces of output may be on their way. Ranks wait when nobody reads what they write. */
    public static final int OUTPUT_WINDOW = 16;

    /** What the ranks of a failed job get between SIGTERM and SIGKILL. */
    public static final int BRIEF_TERM_MS = 1000;

    /** In a STOP, for a job that has ended well. */
    public static final int NO_FAILURE = -1;

    private final FrameSink launcher;
    private final boolean sharesStdin;
    private final Semaphore outputCredits = new Semaphore(OUTPUT_WINDOW);
    private final BlockingQueue<BootstrapFrame> orders = new LinkedBlockingQueue<>();
    private final BlockingQueue<BootstrapFrame> input = new LinkedBlockingQueue<>();
    private final List<RankProcess> ranks = new ArrayList<>();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile boolean stopping;
    private volatile @Nullable RankServer server;
    private @Nullable JobFolder folder;
    private volatile @Nullable Reaper reaper;

    /** If {@code sharesStdin}, a single rank that reads standard input is given this process's own. */
    public Agent(FrameSink launcher, boolean sharesStdin) {
        this.launcher = launcher;
        this.sharesStdin = sharesStdin;
    }

    public void start(Level counted) {
        new Worker("braid-agent") {
            @Override
            protected void work() throws InterruptedException {
                HostFacts survey = Topology.survey(counted);
                byte[] body = new FieldWriter()
                        .integer(survey.processors())
                        .integer(survey.parts())
                        .toBytes();
                launcher.send(new BootstrapFrame(Kind.HELLO, 0, BootstrapFrame.VERSION, body));
                try {
                    obey();
                } finally {
                    launcher.send(BootstrapFrame.of(Kind.STOPPED, 0, 0));
                    stopped.countDown();
                }
            }
        }.start();
    }

    /** Takes a frame from the launcher. */
    @Override
    public void send(BootstrapFrame frame) {
        switch (frame.kind()) {
            case RELEASE, CARD -> Objects.requireNonNull(server).deliver(frame);
            case VANISHED, INQUIRY, VIEW -> {
                RankServer open = server;
                if (open != null) {
                    open.deliver(frame);
                }
            }
            case OUTPUT_WRITTEN -> outputCredits.release();
            case INPUT -> input.add(frame);
            case FILE, LAUNCH, SIGNAL, KILL, STOP -> {
                Reaper busy = reaper;
                if (stopping && frame.kind() == Kind.STOP && busy != null) {
                    busy.shortenWait(frame.number());
                }
                stopping = stopping || frame.kind() == Kind.STOP;
                orders.add(frame);
            }
            default -> throw new IllegalArgumentException("the launcher sent " + frame.kind());
        }
    }

    /** Ends the ranks when the launcher is gone, and with it whoever would take their output. */
    void abandon() {
        outputCredits.release(Integer.MAX_VALUE / 4);
        send(BootstrapFrame.of(Kind.STOP, 0, BRIEF_TERM_MS));
    }

    void awaitStopped() throws InterruptedException {
        stopped.await();
    }

    private void obey() throws InterruptedException {
        boolean failed = false;
        BootstrapFrame order = orders.take();
        for (; order.kind() != Kind.STOP; order = orders.take()) {
            try {
                if (order.kind() == Kind.SIGNAL) {
                    signalRanks(order.text());
                } else if (order.kind() == Kind.KILL) {
                    kill(order.rank());
                } else if (order.kind() == Kind.LAUNCH && !failed) {
                    launch(HostPlan.decode(order.body()));
                } else if (!failed) {
                    FieldReader piece = new FieldReader(order.body());
                    folder().append(piece.text(), order.number() != 0, piece.bytes());
                    launcher.send(BootstrapFrame.of(Kind.FILE, 0, 0));
                }
            } catch (LaunchError e) {
                failed = true;
                launcher.send(BootstrapFrame.of(Kind.ABORT, HostPlan.NO_RANK, e.status(), e.getMessage()));
            } catch (IOException | RuntimeException e) {
                failed = true;
                String reason = e.getClass() == IOException.class ? e.getMessage() : e.toString();
                if (String.valueOf(reason).contains("Too many open files")) {
                    reason += "; raise `ulimit -n`";
                }
                launcher.send(BootstrapFrame.of(
                        Kind.ABORT, HostPlan.NO_RANK, 1, "cannot start ranks on " + ThisHost.name() + ": " + reason));
            }
        }
        stop(order.number());
    }

    /** With all that it has started, in case the rank is a script. */
    private void kill(int rank) {
        for (RankProcess process : ranks) {
            if (process.rank() == rank) {
                process.handle().descendants().forEach(ProcessHandle::destroyForcibly);
                process.handle().destroyForcibly();
            }
        }
    }

    private void signalRanks(String name) throws InterruptedException {
        Reaper started = reaper;
        if (started != null) {
            started.signal(name);
        }
        launcher.send(BootstrapFrame.of(Kind.SIGNAL, 0, 1, name));
    }

    private JobFolder folder() throws IOException {
        if (folder == null) {
            folder = JobFolder.create();
            folder.mark();
        }
        return folder;
    }

    private void launch(HostPlan plan) throws IOException {
        JobFolder home = folder();
        Reaper undertaker = new Reaper(home, plan.settings());
        reaper = undertaker;
        undertaker.startWatching(plan.variables());
        RankCommands commands = new RankCommands(plan, home, launcher);
        RankServer service = new RankServer(home.socket(), commands.welcomes(), launcher);
        server = service;
        List<OutputStream> readers = new ArrayList<>();
        for (int local = 0; local < plan.starts().size() && !stopping; local++) {
            int rank = plan.starts().get(local).rank();
            boolean inherits = sharesStdin && plan.stdin() == rank;
            ProcessBuilder builder = commands.builderFor(local);
            builder.redirectInput(inherits ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
            RankProcess process = new RankProcess(rank, builder, launcher, outputCredits, service);
            ranks.add(process);
            undertaker.add(process.handle());
            if (!inherits && (plan.stdin() == rank || plan.stdin() == HostPlan.ALL_RANKS)) {
                readers.add(process.input());
            } else {
                process.input().close();
            }
        }
        if (!readers.isEmpty()) {
            new InputFeeder(readers).start();
        }
        if (plan.settings().get(BootstrapSettings.FAULT_TOLERANCE)) {
            reportWhenIdle(home, List.copyOf(ranks));
        }
        home.removeAbandoned();
    }

    private void reportWhenIdle(JobFolder home, List<RankProcess> started) {
        new Worker("braid-idle") {
            @Override
            protected void work() throws InterruptedException {
                for (RankProcess rank : started) {
                    rank.awaitExit();
                }
                launcher.send(BootstrapFrame.of(Kind.IDLE, 0, SpawnedJobMark.awaitAll(home.path()) ? 1 : 0));
            }
        }.start();
    }

    private void stop(int termMillis) throws InterruptedException {
        Reaper reaper = this.reaper;
        if (reaper != null && (termMillis != NO_FAILURE || reaper.anyRankAlive())) {
            reaper.endProcesses(termMillis == NO_FAILURE ? BRIEF_TERM_MS : termMillis);
        }
        boolean leftBehind = false;
        for (int i = 0; i < ranks.size() && !leftBehind; i++) {
            leftBehind = !ranks.get(i).awaitOutput();
        }
        if (reaper != null && leftBehind) {
            reaper.endProcesses(BRIEF_TERM_MS);
            for (RankProcess rank : ranks) {
                rank.awaitOutput();
            }
        }
        closeServer();
        if (reaper != null) {
            reaper.removeFiles();
            reaper.stopWatching();
        } else if (folder != null) {
            folder.remove();
        }
    }

    private void closeServer() {
        RankServer open = server;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            // The socket goes with its folder.
        }
    }

    /** Writes the launcher's standard input to the ranks that read it, for as long as each does. */
    private final class InputFeeder extends Worker {
        private final List<OutputStream> readers;

        InputFeeder(List<OutputStream> readers) {
            super("braid-input");
            this.readers = readers;
        }

        @Override
        protected void work() throws InterruptedException {
            while (!readers.isEmpty()) {
                byte[] bytes = input.take().body();
                for (Iterator<OutputStream> each = readers.iterator(); each.hasNext(); ) {
                    if (!feed(each.next(), bytes)) {
                        each.remove();
                    }
                }
                launcher.send(BootstrapFrame.of(Kind.INPUT_WRITTEN, 0, readers.size()));
            }
        }

        private boolean feed(OutputStream reader, byte[] bytes) {
            try {
                reader.write(bytes);
                reader.flush();
                if (bytes.length == 0) {
                    reader.close();
                }
                return bytes.length > 0;
            } catch (IOException e) {
                return false;
            }
        }
    }
}
