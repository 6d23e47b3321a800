package org.braidmpi.launcher.placement;

import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.TextLine;
import org.braidmpi.launcher.options.Words;

/** Open MPI's rank file: a line such as {@code rank 3=node1 slot=0:2-3} for each rank. */
final class RankFile {
    private static final Pattern LINE =
            Pattern.compile("rank\\s+(\\d+)\\s*=\\s*(\\S+)(?:\\s+slots?\\s*=\\s*(.+))?", Pattern.CASE_INSENSITIVE);
    private static final Pattern NTH_HOST = Pattern.compile("\\+n(\\d+)", Pattern.CASE_INSENSITIVE);

    private RankFile() {}

    /** Where one rank runs. {@code cores} is a {@link CoreList}, or empty if the rank is not bound. */
    record Entry(Host host, String cores) {}

    /** In the order of the ranks. A line may name the host at index 2 of {@code known} as {@code +n2}. */
    static List<Entry> read(String file, List<Host> known) {
        NavigableMap<Integer, Entry> entries = new TreeMap<>();
        for (TextLine line : TextLine.read("rank file", file)) {
            Matcher parts = LINE.matcher(line.text());
            if (!parts.matches() || Words.natural(parts.group(1)) < 0) {
                throw line.invalid("expected rank N=HOST slot=CORES");
            }
            try {
                String cores = Objects.requireNonNullElse(parts.group(3), "").replaceAll("\\s", "");
                CoreList.parse(cores);
                if (entries.put(Words.natural(parts.group(1)), new Entry(host(parts.group(2), known), cores)) != null) {
                    throw new LaunchError("this rank has a line already");
                }
            } catch (LaunchError e) {
                throw line.invalid(e.getMessage());
            }
        }
        for (int rank = 0; rank < Math.max(1, entries.size()); rank++) {
            if (!entries.containsKey(rank)) {
                throw new LaunchError("the rank file " + file + " has no line for rank " + rank);
            }
        }
        return List.copyOf(entries.values());
    }

    private static Host host(String name, List<Host> known) {
        Matcher nth = NTH_HOST.matcher(name);
        if (!nth.matches()) {
            return Host.parse(name, 1);
        }
        int index = Words.natural(nth.group(1));
        if (index < 0 || index >= known.size()) {
            throw new LaunchError(name + " counts from 0, but the job has " + known.size() + " listed hosts");
        }
        return known.get(index).withSlots(1);
    }
}
