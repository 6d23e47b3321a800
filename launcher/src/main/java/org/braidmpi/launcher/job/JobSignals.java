package org.braidmpi.launcher.job;

import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjIntConsumer;
import org.braidmpi.launcher.agent.Agent;
import org.braidmpi.launcher.agent.Signals;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;

/** What mpirun does with the signals that it gets. They arrive on threads of their own. */
final class JobSignals implements ObjIntConsumer<String> {
    private static final List<String> CAUGHT = List.of("INT", "TERM", "HUP", "USR1", "USR2", "TSTP", "CONT");
    private static final int SIGNALLED = 128;

    /** How long Ctrl-Z waits for the other hosts to confirm it. */
    private static final int SUSPEND_MS = 3000;

    private final Job job;
    private final List<AgentLink> links;
    private final int termMillis;
    private final Semaphore suspendedHosts = new Semaphore(0);
    private final AtomicBoolean suspended = new AtomicBoolean();
    private final AtomicBoolean signalled = new AtomicBoolean();
    private final AtomicBoolean ending = new AtomicBoolean();
    private volatile int graceMillis = Agent.BRIEF_TERM_MS;

    /** {@code links} may still grow. */
    JobSignals(Job job, List<AgentLink> links, int termSeconds) {
        this.job = job;
        this.links = links;
        termMillis = 1000 * termSeconds;
    }

    /** It takes tens of milliseconds, which the ranks' JVMs need anyway to start. */
    void install() {
        Signals.handle(CAUGHT, this);
    }

    /** What the ranks of a job that has failed get between SIGTERM and SIGKILL. */
    int graceMillis() {
        return graceMillis;
    }

    @Override
    public void accept(String name, int number) {
        switch (name) {
            case "USR1", "USR2" -> tellAgents(BootstrapFrame.of(Kind.SIGNAL, 0, 0, name));
            case "TSTP" -> suspend();
            case "CONT" -> {
                if (suspended.getAndSet(false)) {
                    tellAgents(BootstrapFrame.of(Kind.SIGNAL, 0, 0, "CONT"));
                }
            }
            default -> {
                if (signalled.getAndSet(true)) {
                    graceMillis = 0;
                    tellAgents(BootstrapFrame.of(Kind.STOP, 0, 0));
                } else {
                    end(name, number, "mpirun");
                }
            }
        }
    }

    /** Takes a SIGNAL from an agent. Whoever sends an agent SIGUSR1 or SIGUSR2 has sent it to the ranks too. */
    void take(AgentLink from, BootstrapFrame frame) {
        if (frame.number() != 0 && frame.text().equals("STOP")) {
            suspendedHosts.release();
        } else if (frame.number() == 0 && frame.text().equals("TERM")) {
            end(frame.text(), frame.rank(), "the agent on " + from.host().name());
        }
    }

    private void end(String name, int number, String who) {
        if (!ending.getAndSet(true)) {
            graceMillis = name.equals("TERM") ? termMillis : Agent.BRIEF_TERM_MS;
            job.end(SIGNALLED + number, who + " was stopped by a signal (SIG" + name + "), and has ended its ranks");
        }
    }

    /** The whole job stops, so that no rank takes a stopped peer for a lost one. */
    private void suspend() {
        try {
            suspendedHosts.drainPermits();
            suspended.set(true);
            tellAgents(BootstrapFrame.of(Kind.SIGNAL, 0, 0, "STOP"));
            suspendedHosts.tryAcquire(links.size(), SUSPEND_MS, TimeUnit.MILLISECONDS);
            if (suspended.get()) {
                Signals.send("STOP", List.of(ProcessHandle.current()));
            } else {
                // SIGCONT came meanwhile, and its message may have overtaken the one above.
                tellAgents(BootstrapFrame.of(Kind.SIGNAL, 0, 0, "CONT"));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void tellAgents(BootstrapFrame frame) {
        for (AgentLink link : links) {
            link.send(frame);
        }
    }
}
