package org.braidmpi.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.bench.cases.Benchmark;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.driver.MpjTwin;
import org.braidmpi.bench.driver.Setup;
import org.braidmpi.bench.results.Subject;
import org.braidmpi.launcher.options.LaunchError;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which cells are measured. */
final class CellOptions {
    static final String MEMORY = "memory";
    static final String IDLE = "idle";
    static final List<Integer> DEPTHS = List.of(10, 10_000);
    private static final Setting<Long> SIZE = Setting.bytes("--sizes", "", 0, 1 << 30, "");

    enum Data {
        UNTOUCHED,
        REWRITTEN,
        BOTH;

        List<String> names() {
            return this == BOTH ? List.of(Subject.UNTOUCHED, Subject.REWRITTEN) : List.of(lower(this));
        }
    }

    enum Transport {
        SM,
        TCP,
        OPENIB
    }

    /** For the help. */
    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Benchmark.values()).map(Benchmark::toString).iterator();
        }
    }

    @Parameters(
            paramLabel = "OPERATION",
            split = ",",
            completionCandidates = Names.class,
            description =
                    "Any of ${COMPLETION-CANDIDATES}; latency (pingpong), bandwidth or rate (stream), collectives,"
                            + " patterns;"
                            + " memory (of a rank) and idle (a waiting rank's share of a core).")
    private List<String> operations = new ArrayList<>();

    @Option(
            names = {"-s", "--sizes"},
            split = ",",
            paramLabel = "SIZE",
            description = "Sizes such as 8,64k,1m, or a doubling range such as 1:4m.")
    private List<String> sizes = new ArrayList<>();

    @Option(
            names = {"-n", "-np"},
            paramLabel = "RANKS",
            description = "Default: 2. Point-to-point runs in pairs.")
    private int ranks = 2;

    @Option(names = "--btl", paramLabel = "NAME", description = "sm (the default), tcp or openib.")
    private Transport transport = Transport.SM;

    @Option(
            names = "--data",
            paramLabel = "HOW",
            description = "untouched (the default), rewritten (before each send, and read after each receive) or both.")
    private Data data = Data.UNTOUCHED;

    @Option(names = "--buffers", description = "Use buffers from MPI.newXxxBuffer, not arrays.")
    private boolean buffers;

    @Option(names = "--mpj", description = "Call Braid in MPJ Express's dialect. `compare` sets it against mpi.")
    boolean mpj;

    @Option(names = "--json", paramLabel = "FILE", description = "Save the results.")
    @Nullable
    Path json;

    Contenders inDialect(Contenders field) {
        return mpj ? field.inMpj() : field;
    }

    Setup setup() {
        return new Setup(Commands.atLeast(2, "-n", ranks), lower(transport), 0);
    }

    List<Subject> subjects(List<String> usualOperations, List<String> usualSizes) {
        Set<String> names = new LinkedHashSet<>();
        (operations.isEmpty() ? usualOperations : operations).forEach(name -> names.addAll(expand(name)));
        for (String name : mpj ? names : Set.<String>of()) {
            if (buffers || !(MpjTwin.OPERATIONS.contains(name) || name.equals(MEMORY) || name.equals(IDLE))) {
                throw new LaunchError("--mpj cannot measure " + (buffers ? "--buffers" : name) + "; it has arrays, and "
                        + String.join(", ", MpjTwin.OPERATIONS));
            }
        }
        List<Integer> bytes = parseSizes(sizes.isEmpty() ? usualSizes : sizes);
        List<Subject> subjects = new ArrayList<>();
        for (String how : data.names()) {
            Subject plain =
                    new Subject("", "", 0, ranks, lower(transport), how, buffers ? Subject.BUFFERS : Subject.ARRAYS);
            for (String name : names) {
                if (!name.equals(MEMORY) && !name.equals(IDLE)) {
                    subjects.addAll(sweep(plain.withOperation(name), bytes, sizes.isEmpty() ? DEPTHS : bytes));
                } else if (how.equals(data.names().get(0))) {
                    subjects.add(name.equals(MEMORY) ? 0 : subjects.size(), plain.withOperation(name));
                }
            }
        }
        return subjects;
    }

    /** The subject at each size that its operation can have. */
    static List<Subject> sweep(Subject subject, List<Integer> bytes, List<Integer> depths) {
        List<Integer> sizes = switch (Benchmark.named(subject.operation()).shape()) {
            case LATENCY, BANDWIDTH -> bytes;
            case DEPTH ->
                depths.stream()
                        .map(depth -> Commands.atLeast(1, "a depth", depth))
                        .toList();
            case UNSIZED -> List.of(0);
        };
        return sizes.stream().map(subject::withSize).toList();
    }

    static List<Integer> parseSizes(List<String> texts) {
        List<Integer> sizes = new ArrayList<>();
        for (String text : texts) {
            int colon = text.indexOf(':');
            long first = parseSize(colon < 0 ? text : text.substring(0, colon));
            long last = parseSize(text.substring(colon + 1));
            if (last < first) {
                throw new LaunchError("the range of sizes " + text + " is empty");
            }
            for (long size = first; size <= last; size = Math.max(1, 2 * size)) {
                sizes.add((int) size);
            }
        }
        return sizes;
    }

    private static long parseSize(String text) {
        try {
            return SIZE.parse(text);
        } catch (MpiError e) {
            throw new LaunchError("the size \"" + text + "\" is not a number of bytes from 0 to 1g, such as 8 or 64k");
        }
    }

    private static List<String> expand(String given) {
        String name = given.toLowerCase(Locale.ROOT);
        return switch (name) {
            case "latency" -> List.of("pingpong");
            case "bandwidth", "rate" -> List.of("stream");
            case "collectives" -> List.of("barrier", "bcast", "reduce", "allreduce", "allgather", "alltoall");
            case "patterns" ->
                Benchmark.PATTERNS.stream().map(Benchmark::toString).toList();
            case MEMORY, IDLE -> List.of(name);
            default ->
                List.of(Benchmark.find(name)
                        .orElseThrow(() -> new LaunchError("there is no operation \"" + given + "\"; choose from "
                                + String.join(", ", new Names()) + ", collectives, patterns, memory and idle"))
                        .toString());
        };
    }

    private static String lower(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
