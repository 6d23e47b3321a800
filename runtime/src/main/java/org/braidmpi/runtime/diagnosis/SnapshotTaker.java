package org.braidmpi.runtime.diagnosis;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.rte.report.Snapshot;
import org.braidmpi.rte.report.WaitGraph;
import org.braidmpi.rte.report.WaitReport;
import org.braidmpi.runtime.comm.CallSite;
import org.braidmpi.runtime.comm.Rank;

/**
 * Takes {@link Snapshot}s from outside the rank's lock, so that a rank that computes or hangs can be seen. Only the
 * words for a wait come from inside, from the waiting thread itself.
 */
final class SnapshotTaker {
    private static final long LOOK_MILLIS = 400;
    /** The report at a time limit gets no second look, and a first one must load its classes. */
    private static final long LAST_LOOK_MILLIS = 1500;

    private static final int MOST_THREADS = 16;
    private static final int MOST_FRAMES = 24;

    private final Rank rank;
    private final Bml bml;
    /** At most one is posted, since a rank may make no progress for hours. */
    private CompletableFuture<Waits> look = CompletableFuture.completedFuture(Waits.NONE);

    private record Waits(WaitReport waitReport, long nanos) {
        static final Waits NONE = new Waits(new WaitReport(List.of(), List.of()), Snapshot.NOT_WAITING);
    }

    private record Sample(Thread thread, StackTraceElement[] stack, String call) {}

    SnapshotTaker(Rank rank, Bml bml) {
        this.bml = bml;
        this.rank = rank;
    }

    Snapshot take(boolean withStacks) {
        List<Sample> samples = sampleThreads();
        Sample shown = samples.isEmpty() ? null : samples.get(0);
        String call = shown == null ? "" : shown.call;
        StackTraceElement site = shown == null ? null : CallSite.in(shown.stack);
        String at = site == null ? "" : " at " + site;
        Waits waits = (call.isEmpty() && !rank.progress().isDriven()) || !rank.isOpen()
                ? Waits.NONE
                : lookInside(withStacks ? LAST_LOOK_MILLIS : LOOK_MILLIS);
        List<WaitReport.Stop> stops = waits.waitReport.stops();
        if (stops.stream()
                .noneMatch(stop -> call.isEmpty()
                        ? stop.place().endsWith(at)
                        : stop.place().equals(call + at))) {
            String place = !call.isEmpty() ? call : WaitGraph.OWN_CODE + (rank.isOpen() ? "" : ", after Finalize,");
            List<WaitReport.Stop> all = new ArrayList<>(List.of(new WaitReport.Stop(place + at, "")));
            // A busy rank has moved on between the sample and the look. But no sample shows a virtual thread or a
            // future.
            all.addAll(call.isEmpty() ? stops : List.of());
            waits = new Waits(new WaitReport(all, List.of()), Snapshot.NOT_WAITING);
        }
        Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
        return new Snapshot(
                new Snapshot.Doing(call, site == null ? "" : brief(site), waits.nanos, !rank.isOpen()),
                new Snapshot.Counters(
                        System.nanoTime(),
                        cpu.toNanos(),
                        rank.calls(),
                        rank.pml().gauges()),
                transports(),
                waits.waitReport,
                withStacks
                        ? samples.stream()
                                .limit(MOST_THREADS)
                                .map(SnapshotTaker::print)
                                .toList()
                        : List.of());
    }

    /** The program's threads: first those in MPI, and then the oldest. */
    private static List<Sample> sampleThreads() {
        List<Sample> samples = new ArrayList<>();
        Thread.getAllStackTraces().forEach((thread, stack) -> {
            if (stack.length > 0 && ApplicationThreads.isProgramsOwn(thread)) {
                samples.add(new Sample(thread, stack, apiFrame(stack) < 0 ? "" : CallSite.callIn(stack)));
            }
        });
        samples.sort(Comparator.comparing((Sample sample) -> sample.call.isEmpty())
                .thenComparing(sample -> sample.thread.getId()));
        return samples;
    }

    /** The depth of the method of the API that the program has called, or -1. */
    private static int apiFrame(StackTraceElement[] stack) {
        StackTraceElement site = CallSite.in(stack);
        int found = -1;
        for (int depth = 0;
                depth < stack.length && !CallSite.plain(stack[depth]).equals(site);
                depth++) {
            found = CallSite.isApi(stack[depth]) ? depth : found;
        }
        return found;
    }

    private Waits lookInside(long millis) {
        if (look.isDone()) {
            CompletableFuture<Waits> next = new CompletableFuture<>();
            look = next;
            rank.progress().post((Progress.Look) () -> describeWaits(next));
        }
        try {
            return look.get(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            return Waits.NONE;
        }
    }

    private void describeWaits(CompletableFuture<Waits> result) {
        try {
            long now = System.nanoTime();
            long longest = rank.progress().waiters().stream()
                    .mapToLong(waiter -> now - waiter.since())
                    .max()
                    .orElse(Snapshot.NOT_WAITING);
            result.complete(new Waits(WaitDescriber.describe(rank), longest));
        } catch (RuntimeException e) {
            // This is the program's thread, and its call has done nothing wrong.
            result.completeExceptionally(e);
        }
    }

    private String transports() {
        Set<String> names = new TreeSet<>();
        for (int peer = 0; peer < rank.peers().count(); peer++) {
            String name = bml.transportTo(peer);
            if (name != null && peer != rank.layout().rank()) {
                names.add(name);
            }
        }
        return String.join(",", names);
    }

    private static String brief(StackTraceElement site) {
        return site.getFileName() == null ? site.getClassName() : site.getFileName() + ":" + site.getLineNumber();
    }

    /** Braid's own frames are left out: they differ from moment to moment, and like ranks would not be grouped. */
    private static String print(Sample sample) {
        StringBuilder text = new StringBuilder("thread \"" + sample.thread.getName() + "\"");
        int first = Math.max(0, apiFrame(sample.stack));
        int end = Math.min(sample.stack.length, first + MOST_FRAMES);
        for (int depth = first; depth < end; depth++) {
            text.append("\n    at ").append(CallSite.plain(sample.stack[depth]));
        }
        return end == sample.stack.length
                ? text.toString()
                : text + "\n    and " + (sample.stack.length - end) + " more";
    }
}
