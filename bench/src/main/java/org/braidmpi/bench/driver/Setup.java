package org.braidmpi.bench.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a job is laid out.
 *
 * @param cores how many cores its ranks are confined to, or 0 for all
 * @param threaded whether several threads of each rank call MPI
 */
public record Setup(int ranks, String transport, int cores, boolean threaded) {
    public Setup(int ranks, String transport, int cores) {
        this(ranks, transport, cores, false);
    }

    public Setup withThreads() {
        return new Setup(ranks, transport, cores, true);
    }

    boolean isCrowded() {
        return (threaded ? 4 * ranks : ranks)
                > (cores > 0 ? cores : Runtime.getRuntime().availableProcessors());
    }

    /** What goes before a launcher to confine it. */
    List<String> confinement() throws IOException {
        if (cores == 0 || cores >= Runtime.getRuntime().availableProcessors()) {
            return List.of();
        }
        List<String> allowed = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("Cpus_allowed_list:")) {
                for (String range :
                        line.substring(line.indexOf(':') + 1).strip().split(",")) {
                    String[] ends = range.split("-");
                    IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                            .forEach(cpu -> allowed.add(String.valueOf(cpu)));
                }
            }
        }
        return List.of("taskset", "-c", String.join(",", allowed.subList(0, cores)));
    }

    @Override
    public String toString() {
        return ranks + " ranks" + (cores > 0 ? " on " + cores + " cores" : "") + ", " + transport
                + (threaded ? ", threads" : "");
    }
}
