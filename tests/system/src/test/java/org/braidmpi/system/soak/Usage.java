package org.braidmpi.system.soak;

import java.io.File;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.braidmpi.base.host.ThisHost;

/** What one rank holds after a full collection. Sizes are in KiB. Only Linux tells resident size and descriptors. */
record Usage(
        long rank,
        long seconds,
        long round,
        long heap,
        long direct,
        long mapped,
        long resident,
        long descriptors,
        long threads) {
    static final String PREFIX = "usage ";
    static final int SAMPLES = 12;

    /** In a shorter job, pools and compiled code are still growing to their working size. */
    static final int SECONDS_TO_JUDGE = 300;

    /** How much it may grow in a job of ever new rounds, and in one that repeats its rounds. */
    private record Column(String name, ToLongFunction<Usage> value, long slack, long slackIfRepeating) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("heap KiB", Usage::heap, 2 << 10, 512),
            new Column("direct KiB", Usage::direct, 16 << 10, 4 << 10),
            // Address space, which a neighbour's emptied segments keep for a while. What holds memory is also resident.
            new Column("mapped KiB", Usage::mapped, 128 << 10, 32 << 10),
            new Column("resident KiB", Usage::resident, 48 << 10, 48 << 10),
            new Column("descriptors", Usage::descriptors, 2, 2),
            new Column("threads", Usage::threads, 2, 2));

    static Usage now(int rank, long seconds, long round) {
        System.gc();
        // The memory of a direct buffer goes a moment after the buffer, and an idle thread of futures after 0.5 s.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(600));
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == java.lang.management.MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        long resident = status(ProcessHandle.current().pid(), "VmRSS");
        int descriptors = Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]).length;
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        return new Usage(
                rank, seconds, round, heap >> 10, buffers("direct"), buffers("mapped"), resident, descriptors, threads);
    }

    private static long buffers(String kind) {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals(kind))
                .mapToLong(pool -> pool.getMemoryUsed() >> 10)
                .sum();
    }

    /** A number that Linux reports of a process; 0 elsewhere. */
    static long status(long pid, String field) {
        return ThisHost.read("/proc/" + pid + "/status")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    String line() {
        return PREFIX + rank + " " + seconds + " " + round + " " + heap + " " + direct + " " + mapped + " " + resident
                + " " + descriptors + " " + threads;
    }

    /** The samples among a job's lines of output. */
    static List<Usage> in(String output) {
        return output.lines()
                .filter(line -> line.startsWith(PREFIX))
                .map(line -> Stream.of(line.split(" "))
                        .skip(1)
                        .mapToLong(Long::parseLong)
                        .toArray())
                .map(n -> new Usage(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]))
                .toList();
    }

    /** A row for each moment, with the most that any rank held. */
    static String table(List<Usage> samples) {
        StringBuilder text = new StringBuilder(String.format("%8s%10s", "seconds", "round"));
        COLUMNS.forEach(column -> text.append(String.format("%14s", column.name)));
        grouped(samples, Usage::round).forEach((round, ranks) -> {
            text.append(String.format("%n%8d%10d", ranks.get(0).seconds, round));
            for (Column column : COLUMNS) {
                text.append(String.format(
                        "%14d", ranks.stream().mapToLong(column.value).max().orElseThrow()));
            }
        });
        return text.toString();
    }

    /** Where the least of a rank's last third lies above the least of its middle third by more than the slack. */
    static List<String> growth(List<Usage> samples, boolean repeating) {
        List<String> found = new ArrayList<>();
        grouped(samples, Usage::rank).forEach((rank, history) -> {
            int third = history.size() / 3;
            for (Column column : third == 0 ? List.<Column>of() : COLUMNS) {
                long before = history.subList(third, 2 * third).stream()
                        .mapToLong(column.value)
                        .min()
                        .orElseThrow();
                long after = history.subList(2 * third, history.size()).stream()
                        .mapToLong(column.value)
                        .min()
                        .orElseThrow();
                if (after > before + (repeating ? column.slackIfRepeating : column.slack)) {
                    found.add("rank " + rank + ": " + column.name + " grew from " + before + " to " + after);
                }
            }
        });
        return found;
    }

    private static Map<Long, List<Usage>> grouped(List<Usage> samples, Function<Usage, Long> key) {
        return samples.stream().collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    }
}
