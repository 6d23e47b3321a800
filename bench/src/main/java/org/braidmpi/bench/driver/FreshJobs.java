package org.braidmpi.bench.driver;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Subject;

/** Times operations as a new job meets them: one after another, with no warm-up and no pause for its compilers. */
public final class FreshJobs {
    /** A peer that is this much slower than another over all cells of the first round takes no further part. */
    private static final double HOPELESS = 1.5;

    private final List<Contender> running;
    private final Budget budget;

    public FreshJobs(List<Contender> contenders, Budget budget) {
        this.running = new ArrayList<>(contenders);
        this.budget = budget;
    }

    /** In each round, each contender starts a job and divides {@code millis} among the subjects. */
    public List<Cell> measure(List<Subject> subjects, int millis) throws InterruptedException {
        List<CellFigures> measured =
                Stream.generate(CellFigures::new).limit(subjects.size()).toList();
        for (int round = 0; round < (budget.rounds() + 1) / 2; round++) {
            for (Contender contender : running) {
                runJob(contender, subjects, Math.max(1, millis / subjects.size()), measured);
            }
            running.removeIf(contender -> measured.get(0).hasFailed(contender));
            double best = running.stream()
                    .filter(contender -> !contender.isJava())
                    .mapToDouble(peer -> firstRoundsMean(peer, measured))
                    .min()
                    .orElse(0);
            running.removeIf(one -> !one.isJava() && firstRoundsMean(one, measured) > HOPELESS * best);
            Collections.reverse(running);
        }
        return IntStream.range(0, subjects.size())
                .mapToObj(i -> measured.get(i).cell(subjects.get(i), Cell.NANOS))
                .toList();
    }

    private void runJob(Contender contender, List<Subject> subjects, int millis, List<CellFigures> measured)
            throws InterruptedException {
        try (Session job = new Session(contender.workerCommand(), contender.variables(), budget.patienceSeconds())) {
            job.reply();
            for (int i = 0; i < subjects.size(); i++) {
                job.open(subjects.get(i));
                measured.get(i).add(contender, job.ask("rush " + millis).getOrDefault("value", 0.0));
                job.ask("close");
            }
        } catch (IOException e) {
            measured.forEach(cell -> cell.fail(contender, String.valueOf(e.getMessage())));
        }
    }

    private static double firstRoundsMean(Contender contender, List<CellFigures> measured) {
        return Math.exp(measured.stream()
                .mapToDouble(cell -> Math.log(cell.valuesOf(contender).get(0)))
                .average()
                .orElse(0));
    }
}
