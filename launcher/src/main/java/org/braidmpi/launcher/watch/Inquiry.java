package org.braidmpi.launcher.watch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.ReportTopic;

/** Asks all ranks for their state, through the agents. */
final class Inquiry {
    private final List<String> hostOfRank;
    private final List<? extends FrameSink> agents;
    private final Map<Integer, BootstrapFrame> answers = new HashMap<>();
    private final Object oneAtATime = new Object();

    Inquiry(List<String> hostOfRank, List<? extends FrameSink> agents) {
        this.hostOfRank = hostOfRank;
        this.agents = agents;
    }

    /** Returns when all have answered, or none has for {@code quietMillis}. */
    List<JobView.Answer> ask(boolean withStacks, long quietMillis) throws InterruptedException {
        synchronized (oneAtATime) {
            forget();
            for (FrameSink agent : agents) {
                agent.send(BootstrapFrame.of(BootstrapFrame.Kind.INQUIRY, 0, withStacks ? 1 : 0));
            }
            return collect(TimeUnit.MILLISECONDS.toNanos(quietMillis));
        }
    }

    synchronized void hear(BootstrapFrame report) {
        answers.put(report.rank(), report);
        notifyAll();
    }

    private synchronized void forget() {
        answers.clear();
    }

    private synchronized List<JobView.Answer> collect(long quietNanos) throws InterruptedException {
        long deadline = System.nanoTime() + quietNanos;
        for (int heard = answers.size(); heard < hostOfRank.size() && deadline - System.nanoTime() > 0; ) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            if (answers.size() > heard) {
                heard = answers.size();
                deadline = System.nanoTime() + quietNanos;
            }
        }
        List<JobView.Answer> all = new ArrayList<>();
        for (int rank = 0; rank < hostOfRank.size(); rank++) {
            BootstrapFrame report = answers.getOrDefault(
                    rank, BootstrapFrame.of(BootstrapFrame.Kind.REPORT, rank, ReportTopic.SILENT.ordinal()));
            all.add(new JobView.Answer(hostOfRank.get(rank), ReportTopic.values()[report.number()], report.body()));
        }
        return all;
    }
}
