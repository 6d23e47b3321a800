package org.braidmpi.bench.driver;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;
import org.braidmpi.bench.results.Subject;

/** Times whole jobs, from the launcher's start to its exit. */
public final class WholeJobTimer {
    private static final int PATIENCE_SECONDS = 600;
    private static final int TRIAL_ITERATIONS = 1000;
    private static final double CHECKSUM_TOLERANCE = 1e-6;

    private final List<Contender> contenders;

    public WholeJobTimer(List<Contender> contenders) {
        this.contenders = contenders;
    }

    /**
     * Init, barrier and Finalize. The first runs fill caches, Braid's archive of classes among them, and do not count.
     */
    public Cell startup(Subject subject, int rounds) throws InterruptedException {
        for (int i = 0; i < 2; i++) {
            race(contenders.subList(0, i == 0 ? 1 : contenders.size()), Program.STARTUP, 0, "value", new CellFigures());
        }
        CellFigures measured = new CellFigures();
        for (int round = 0; round < rounds; round++) {
            race(contenders, Program.STARTUP, 0, "value", measured);
        }
        return measured.cell(subject, Cell.NANOS);
    }

    /** The same job from a source file that does not change, beside its class file. */
    public Cell source(Subject subject, int rounds) throws IOException, InterruptedException {
        Contender braid = contenders.get(0);
        return new WholeJobTimer(List.of(braid.running(Sources.copyOf("Startup.java")), braid.named("braid/class")))
                .startup(subject, rounds);
    }

    /** The time of a fresh job's halo loop, without its start. The subject's size is the number of steps. */
    public Cell freshHalo(Subject subject, int rounds) throws InterruptedException {
        race(contenders, Program.FRESH, 1, "loop", new CellFigures());
        CellFigures measured = new CellFigures();
        for (int round = 0; round < rounds; round++) {
            race(contenders, Program.FRESH, subject.size(), "loop", measured);
        }
        return measured.cell(subject, Cell.NANOS);
    }

    /** Three cells from the same fresh jobs: the time of Init, of a first allReduce, and of a warm one. */
    public List<Cell> firstAllReduces(Subject subject, int rounds, int warmMillis) throws InterruptedException {
        Map<String, CellFigures> byName = new LinkedHashMap<>();
        List.of("init", "first", "warm").forEach(name -> byName.put(name, new CellFigures()));
        for (int round = 0; round < rounds; round++) {
            for (Contender contender : contenders) {
                try {
                    Map<String, Double> figures = run(contender, Program.FIRST, contender.isJava() ? warmMillis : 50);
                    byName.forEach((name, measured) -> measured.add(contender, figures.getOrDefault(name, 0.0)));
                } catch (IOException e) {
                    byName.values().forEach(measured -> measured.fail(contender, String.valueOf(e.getMessage())));
                }
            }
        }
        return byName.entrySet().stream()
                .map(entry -> entry.getValue().cell(subject.withOperation(entry.getKey()), Cell.NANOS))
                .toList();
    }

    /**
     * Short trials find the fastest peer and the iterations that take it the given time. It and Braid then make whole
     * runs, whose results must agree. The cell's size is the number of iterations.
     */
    public Cell solver(Subject subject, Program program, int rounds, double seconds) throws InterruptedException {
        CellFigures measured = new CellFigures();
        List<Contender> peers = contenders.stream().filter(one -> !one.isJava()).toList();
        Contender fastest = null;
        double pace = Double.POSITIVE_INFINITY;
        for (Contender contender : peers.isEmpty() ? contenders : peers) {
            try {
                double own = run(contender, program, seconds < 1 ? 10 : TRIAL_ITERATIONS)
                        .getOrDefault("pace", pace);
                if (own < pace) {
                    pace = own;
                    fastest = contender;
                }
            } catch (IOException e) {
                measured.fail(contender, String.valueOf(e.getMessage()));
            }
        }
        List<Contender> finalists = new ArrayList<>(contenders);
        finalists.removeAll(peers);
        if (fastest != null && !fastest.isJava()) {
            finalists.add(fastest);
        }
        int iterations = (int) Math.max(1, Math.ceil(1.05e9 * seconds / pace));
        for (int round = 0; round < rounds; round++) {
            race(finalists, program, iterations, "value", measured);
            Collections.reverse(finalists);
        }
        compareChecksums(measured.cell(subject, Cell.NANOS), measured);
        return measured.cell(subject.withSize(iterations), Cell.NANOS);
    }

    private void compareChecksums(Cell cell, CellFigures measured) {
        cell.braid().ifPresent(braid -> {
            double ours = braid.details().getOrDefault("checksum", Double.NaN);
            for (Series other : cell.series()) {
                double theirs = other.details().getOrDefault("checksum", Double.NaN);
                boolean agree = Math.abs(ours - theirs) <= CHECKSUM_TOLERANCE * Math.abs(theirs);
                if (!agree) {
                    measured.fail(
                            contenders.get(0), "its result is " + ours + ", but " + other.name() + "'s is " + theirs);
                }
            }
        });
    }

    private static void race(
            List<Contender> runners, Program program, int argument, String figure, CellFigures measured)
            throws InterruptedException {
        for (Contender contender : runners) {
            try {
                if (!measured.hasFailed(contender)) {
                    Map<String, Double> figures = run(contender, program, argument);
                    measured.add(contender, figures.getOrDefault(figure, 0.0));
                    measured.detail(contender, figures);
                }
            } catch (IOException e) {
                measured.fail(contender, String.valueOf(e.getMessage()));
            }
        }
    }

    /** The program's own figures, and the time of the whole job as {@code value}. */
    private static Map<String, Double> run(Contender contender, Program program, int argument)
            throws IOException, InterruptedException {
        List<String> command = contender.programCommand(program, List.of(String.valueOf(argument)));
        long start = System.nanoTime();
        try (Session session = new Session(command, contender.variables(), PATIENCE_SECONDS)) {
            session.awaitExit();
            double nanos = (double) (System.nanoTime() - start);
            Map<String, Double> figures = program == Program.STARTUP ? new TreeMap<>() : session.reply();
            figures.put("value", nanos);
            return figures;
        }
    }
}
