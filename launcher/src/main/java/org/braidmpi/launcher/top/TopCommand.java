package org.braidmpi.launcher.top;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.Subcommand;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.watch.JobView;
import org.braidmpi.launcher.watch.Units;

/** {@code braid top}. */
public final class TopCommand implements Subcommand {
    private static final String USAGE = """
        Usage: braid top [--once] [--interval SECONDS] [PID]
               braid top --list
        Shows what each rank of a running job is doing, until q, Ctrl-C or the job's end.
        Run it where mpirun or a rank runs, as the same user and with the same TMPDIR.

          PID                 The process id of the job's mpirun; needed if there are several.
          --once              Print one plain table, as it does when the output is no terminal.
          --interval SECONDS  The time between two looks, over which rates are taken (default: 1).
          --list              List the running jobs.
          -h, --help          Print this help.
        """;

    @Override
    public String name() {
        return "top";
    }

    @Override
    public String summary() {
        return "Show what each rank of a running job is doing.";
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        boolean once = false;
        boolean list = false;
        long millis = 1000;
        String pid = "";
        for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
            String word = words.next();
            switch (word) {
                case "-h", "--help" -> {
                    System.out.print(USAGE);
                    return 0;
                }
                case "--once" -> once = true;
                case "--list" -> list = true;
                case "--interval" -> millis = millis(words.hasNext() ? words.next() : "");
                default -> {
                    if (!pid.isEmpty() || !word.matches("[0-9]+")) {
                        throw new LaunchError("braid top does not take \"" + word + "\"; see braid top --help");
                    }
                    pid = word;
                }
            }
        }
        List<Path> silent = new ArrayList<>();
        List<RunningJob> jobs = RunningJob.findAll(silent);
        silent.forEach(socket -> System.err.println(
                Warnings.signed("the job at " + socket + " does not answer; its mpirun may be stopped")));
        if (list) {
            System.out.println(table(jobs));
        } else if (once || !Terminal.isPresent()) {
            printOnce(choose(jobs, pid), millis);
        } else {
            watch(choose(jobs, pid), millis);
        }
        return 0;
    }

    private static long millis(String seconds) {
        double value = seconds.matches("[0-9]*\\.?[0-9]+") ? Double.parseDouble(seconds) : 0;
        if (value < 0.1 || value > 3600) {
            throw new LaunchError("--interval is \"" + seconds + "\", but must be from 0.1 to 3600 seconds");
        }
        return Math.round(1000 * value);
    }

    private static RunningJob choose(List<RunningJob> jobs, String pid) {
        List<RunningJob> fitting = jobs.stream()
                .filter(job ->
                        pid.isEmpty() || pid.equals(Long.toString(job.name().pid())))
                .toList();
        if (fitting.size() == 1) {
            return fitting.get(0);
        } else if (jobs.isEmpty()) {
            throw new LaunchError(
                    1,
                    "no job of yours is running on " + ThisHost.name() + " under mpirun; if one was started with"
                            + " another TMPDIR, set that here too");
        }
        String problem =
                fitting.isEmpty() ? "no mpirun of yours has the process id " + pid : "several jobs are running";
        throw new LaunchError(1, problem + "; name one of these:\n" + table(jobs));
    }

    private static String table(List<RunningJob> jobs) {
        String format = "%8s %6s %7s  %s";
        StringBuilder text = new StringBuilder(format.formatted("PID", "RANKS", "AGE", "PROGRAM"));
        for (RunningJob job : jobs) {
            JobView name = job.name();
            text.append('\n')
                    .append(format.formatted(name.pid(), name.size(), Units.time(name.ageNanos()), name.command()));
        }
        return text.toString();
    }

    /** It looks twice, for the rates. */
    private static void printOnce(RunningJob job, long millis) throws InterruptedException {
        Row.Maker maker = new Row.Maker();
        JobView first = job.view();
        if (first == null) {
            throw new LaunchError(1, "job " + job.name().pid() + " has ended");
        }
        List<Row> rows = maker.rows(first);
        Thread.sleep(millis);
        JobView second = job.view();
        Screen.plain(second == null ? rows : maker.rows(second)).forEach(System.out::println);
    }

    private static void watch(RunningJob job, long millis) throws InterruptedException {
        Row.Maker maker = new Row.Maker();
        Terminal terminal = new Terminal();
        CountDownLatch quit = terminal.open();
        try {
            for (JobView view = job.view(); view != null; view = job.view()) {
                terminal.measure();
                terminal.draw(Screen.fitted(view, maker.rows(view), terminal.width(), terminal.height()));
                if (quit.await(millis, TimeUnit.MILLISECONDS)) {
                    return;
                }
            }
        } finally {
            terminal.close();
        }
        System.out.println("job " + job.name().pid() + " has ended");
    }
}
