package org.braidmpi.launcher.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.launcher.agent.Agent;
import org.braidmpi.launcher.agent.HostPlan;
import org.braidmpi.launcher.agent.SparePaths;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.placement.Host;
import org.braidmpi.launcher.placement.HostFacts;
import org.braidmpi.launcher.placement.Placement;
import org.braidmpi.launcher.watch.JobWatch;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/** Runs one job: starts an agent on each host, gives them their plans, and ends them all. One thread decides. */
public final class Job implements AgentLink.Listener {
    public static final int TIMED_OUT = 110;

    private static final int LOGINS_AT_ONCE = 128;

    /** How long a failed job waits for another host that says nothing while it ends its ranks. */
    private static final int STOP_MS = 3500;

    /** The ranks' shutdown hooks may still use MPI, and call Finalize. */
    private static final List<Kind> SERVED_TO_THE_END = List.of(Kind.BARRIER, Kind.GET, Kind.VANISHED);

    private final JobPlan plan;
    private final JobOutput output;
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final JobOutcome outcome = new JobOutcome();
    private final List<AgentLink> links = new CopyOnWriteArrayList<>();
    private final JobSignals signals;
    private final Map<String, HostFacts> surveys = new HashMap<>();
    private final Set<AgentLink> running = new HashSet<>();
    private final Map<AgentLink, Shipment> shipments = new HashMap<>();
    private Map<String, HostPlan> hostPlans = Map.of();
    private AddressExchange exchange = new AddressExchange(0, List.of());
    private @Nullable InputRelay input;
    private volatile @Nullable JobWatch watch;
    private @Nullable RemoteShell shell;

    /** Set in a job that outlives its ranks. It then also waits for the jobs that the hosts' ranks have spawned. */
    private @Nullable Casualties casualties;

    private final Set<AgentLink> notIdle = new HashSet<>();
    private boolean usedMpi;

    /** With no link, or with a frame of the kind STOP, the job is to end with the frame's status and message. */
    private record Event(@Nullable AgentLink from, BootstrapFrame frame) {}

    public Job(JobPlan plan) {
        this.plan = plan;
        output = new JobOutput(OutputStyle.of(plan.options()), this);
        signals = new JobSignals(this, links, plan.settings().get(LaunchSettings.TERM_TIMEOUT));
    }

    static long now() {
        return System.nanoTime() / 1_000_000;
    }

    /** Returns the exit status when every host is clean and all output is written. */
    public int run() throws InterruptedException {
        Programs programs = plan.preparePrograms();
        new Worker("braid-signals") {
            @Override
            protected void work() {
                signals.install();
            }
        }.start();
        startAgents();
        try {
            supervise(programs);
        } catch (LaunchError e) {
            outcome.impose(e.status(), e.getMessage(), now());
        } catch (IOException | RuntimeException e) {
            outcome.impose(1, "mpirun cannot go on: " + e, now());
        }
        outcome.requireSurvivor(now());
        stopAgents();
        output.finish(outcome.message());
        takeLateFailure();
        JobWatch watched = watch;
        return watched == null || watched.finish() || outcome.failed() ? outcome.status() : 1;
    }

    /** From any thread: ends the job for a reason outside its ranks. */
    public void end(int status, String message) {
        events.add(new Event(null, BootstrapFrame.of(Kind.STOP, 0, status, message)));
    }

    /** Whether any rank called Init. */
    public boolean usedMpi() {
        return usedMpi;
    }

    @Override
    public void onFrame(AgentLink from, BootstrapFrame frame) {
        if (frame.kind() == Kind.OUTPUT || frame.kind() == Kind.NOTICE) {
            output.take(from, frame);
        } else if (frame.kind() == Kind.REPORT || frame.kind() == Kind.VIEW) {
            Objects.requireNonNull(watch).take(from, frame);
        } else if (frame.kind() == Kind.SIGNAL) {
            signals.take(from, frame);
        } else {
            events.add(new Event(from, frame));
        }
    }

    @Override
    public void onLost(AgentLink from, String message) {
        events.add(new Event(from, BootstrapFrame.of(Kind.STOP, 0, 1, message)));
    }

    private void startAgents() {

        Semaphore logins = new Semaphore(LOGINS_AT_ONCE);
        for (Host host : plan.hostsToStart()) {
            if (plan.isLocal(host)) {
                links.add(new LocalLink(host, plan.countedPart(), this));
            } else {
                shell = shell == null ? new RemoteShell(plan) : shell;
                links.add(new RemoteLink(host, links.size() + 1, shell, logins, this));
            }
        }
        if (shell != null) {
            shell.openSparePaths(links.size());
        }
        for (AgentLink link : links) {
            link.start();
        }
    }

    private void supervise(Programs programs) throws IOException, InterruptedException {
        int seconds = plan.timeoutSeconds();
        long timeLimit = seconds == 0 ? JobOutcome.NEVER : now() + 1000L * seconds;
        while (!(outcome.allExited() && notIdle.isEmpty()) && now() < outcome.due()) {
            long until = Math.min(
                    Math.min(timeLimit, outcome.due()), casualties == null ? JobOutcome.NEVER : casualties.due());
            Event event = until == JobOutcome.NEVER ? events.take() : events.poll(until - now(), TimeUnit.MILLISECONDS);
            if (event != null) {
                handle(event, programs);
            }
            if (casualties != null && now() >= casualties.due()) {
                casualties.judge(now(), this::takeFromRank);
            }
            if (now() >= timeLimit) {
                timeLimit = JobOutcome.NEVER;
                if (!outcome.failed()) {
                    String waits = usedMpi ? Objects.requireNonNull(watch).waits() : "";
                    outcome.impose(
                            TIMED_OUT,
                            "the job reached its time limit of " + seconds + " s (--timeout)" + waits,
                            now());
                }
            }
        }
    }

    private void handle(Event event, Programs programs) throws IOException, InterruptedException {
        AgentLink from = event.from();
        BootstrapFrame frame = event.frame();
        if (from == null) {
            outcome.impose(frame.number(), frame.text(), now());
            return;
        } else if (casualties != null && !running.contains(from)) {
            // The host has been given up.
            return;
        }
        switch (frame.kind()) {
            case HELLO -> {
                FieldReader survey = new FieldReader(frame.body());
                surveys.put(from.host().name(), new HostFacts(survey.integer(), survey.integer()));
                running.add(from);
                if (surveys.size() == links.size()) {
                    launch(programs);
                }
            }
            case STOP -> {
                running.remove(from);
                if (casualties == null || !casualties.onHostLost(from, frame.text(), now())) {
                    outcome.impose(frame.number(), frame.text(), now());
                } else {
                    // An agent that can still hear mpirun must not go on.
                    from.close();
                }
            }
            case ACCUSE -> Objects.requireNonNull(casualties).onAccusation(frame, now());
            case FILE -> shipOrLaunch(from);
            case BARRIER, GET -> exchange.take(from, frame);
            case INPUT_WRITTEN -> Objects.requireNonNull(input).confirm(from, frame.number() > 0);
            default -> takeFromRank(from, frame);
        }
    }

    private void takeFromRank(AgentLink from, BootstrapFrame frame) {
        if (frame.kind() == Kind.IDLE) {
            notIdle.remove(from);
            if (frame.number() != 0) {
                outcome.noteSpawnedSuccess();
            }
            return;
        }
        usedMpi |= frame.kind() == Kind.BEGIN;
        outcome.take(frame, now());
        if (frame.kind() == Kind.VANISHED && outcome.isReady(frame.rank())) {
            exchange.take(from, frame);
        }
    }

    private void tolerateDeaths(List<String> hostOfRank, List<AgentLink> busy) {
        Map<String, AgentLink> byHost = new HashMap<>();
        busy.forEach(link -> byHost.put(link.host().name(), link));
        Consumer<String> notice = text -> output.take(busy.get(0), BootstrapFrame.of(Kind.NOTICE, 0, 0, text));
        outcome.tolerateDeaths(notice, plan.isSpawned());
        casualties = new Casualties(
                outcome,
                hostOfRank.stream()
                        .map(host -> Objects.requireNonNull(byHost.get(host)))
                        .toList(),
                notice);
        notIdle.addAll(busy);
    }

    private void launch(Programs programs) throws IOException {
        Placement placement = plan.place(surveys);
        System.out.print(plan.describe(placement, false));
        hostPlans = plan.hostPlans(placement, programs);
        List<String> hostOfRank = new ArrayList<>();
        for (Placement.Seat seat : placement.seats()) {
            hostOfRank.add(seat.host());
        }
        outcome.launched(hostOfRank);
        output.open(hostOfRank, links.size());
        JobWatch watched = new JobWatch(plan.settings(), plan.firstCommand(), hostOfRank, links);
        watch = watched;
        boolean ranksHere = false;
        List<AgentLink> busy = new ArrayList<>();
        List<AgentLink> readers = new ArrayList<>();
        for (AgentLink link : links) {
            HostPlan hostPlan = hostPlans.get(link.host().name());
            if (hostPlan == null) {
                continue;
            }
            boolean local = plan.isLocal(link.host());
            ranksHere |= local;
            int stdin = hostPlan.stdin();
            if (stdin == HostPlan.ALL_RANKS
                    || (stdin >= 0
                            && !local
                            && hostOfRank.get(stdin).equals(link.host().name()))) {
                readers.add(link);
            }
            busy.add(link);
            shipments.put(link, programs.shipment(local));
            shipOrLaunch(link);
        }
        exchange = new AddressExchange(hostOfRank.size(), busy);
        if (plan.outlivesDeaths()) {
            tolerateDeaths(hostOfRank, busy);
        }
        if (!ranksHere) {
            watched.openDoor();
        }
        if (!readers.isEmpty()) {
            input = new InputRelay(readers);
            input.start();
        }
    }

    private void shipOrLaunch(AgentLink link) throws IOException {
        BootstrapFrame piece = Objects.requireNonNull(shipments.get(link)).next();
        HostPlan hostPlan = Objects.requireNonNull(hostPlans.get(link.host().name()));
        link.send(piece != null ? piece : new BootstrapFrame(Kind.LAUNCH, 0, 0, hostPlan.encode()));
    }

    private void stopAgents() throws InterruptedException {
        if (input != null) {
            input.interrupt();
        }
        for (AgentLink link : links) {
            link.send(BootstrapFrame.of(Kind.STOP, 0, outcome.failed() ? signals.graceMillis() : Agent.NO_FAILURE));
            if (plan.isLocal(link.host())) {
                running.add(link);
            }
        }
        long start = now();
        while (!running.isEmpty()) {
            Event event = events.poll(STOP_MS, TimeUnit.MILLISECONDS);
            if (event == null) {
                if (outcome.failed() && now() - start > signals.graceMillis() + STOP_MS - Agent.BRIEF_TERM_MS) {
                    running.removeIf(link -> !plan.isLocal(link.host()));
                }
            } else if (event.frame().kind() == Kind.STOPPED) {
                running.remove(event.from());
            } else if (event.frame().kind() == Kind.STOP) {
                running.remove(event.from());
                failLate(event.frame());
            } else if (event.from() != null
                    && SERVED_TO_THE_END.contains(event.frame().kind())) {
                exchange.take(event.from(), event.frame());
            }
        }
        for (AgentLink link : links) {
            link.close();
        }
        if (shell != null) {
            // Their thread would delay the exit.
            shell.withSparePaths(SparePaths::close);
        }
    }

    /** Output that was lost after the ranks had ended well still fails the job. */
    private void failLate(BootstrapFrame reason) {
        if (!outcome.failed()) {
            outcome.impose(reason.number(), reason.text(), now());
        }
    }

    private void takeLateFailure() throws InterruptedException {
        for (Event event : events) {
            if (event.from() == null && !outcome.failed()) {
                failLate(event.frame());
                output.finish(outcome.message());
            }
        }
    }
}
