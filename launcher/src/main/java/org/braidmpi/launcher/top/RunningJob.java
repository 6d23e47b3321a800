package org.braidmpi.launcher.top;

import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.braidmpi.launcher.agent.JobFolder;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.watch.JobView;
import org.braidmpi.launcher.watch.JobWatch;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapSocket;
import org.jspecify.annotations.Nullable;

/** A job of this user's, reached through the socket of one of its agents on this host. */
record RunningJob(Path socket, JobView name) {
    private static final int NAME_SECONDS = 3;
    private static final int VIEW_SECONDS = 30;

    /** Each job that answers, once, the oldest first. {@code silent} gets the sockets of those that did not. */
    static List<RunningJob> findAll(List<Path> silent) throws InterruptedException {
        Map<String, RunningJob> jobs = new HashMap<>();
        for (Path socket : JobFolder.socketsOfThisUser()) {
            try {
                JobView name = ask(socket, 0, NAME_SECONDS);
                if (name != null) {
                    jobs.put(name.pid() + " " + name.host(), new RunningJob(socket, name));
                }
            } catch (TimeoutException e) {
                silent.add(socket);
            }
        }
        return jobs.values().stream()
                .sorted(Comparator.comparing(job -> -job.name.ageNanos()))
                .toList();
    }

    /** Null if the job has ended. */
    @Nullable
    JobView view() throws InterruptedException {
        try {
            return ask(socket, JobWatch.WITH_RANKS, VIEW_SECONDS);
        } catch (TimeoutException e) {
            throw new LaunchError(
                    1, "the mpirun of job " + name.pid() + " has not answered for " + VIEW_SECONDS + " s");
        }
    }

    private static @Nullable JobView ask(Path socket, int question, int seconds)
            throws InterruptedException, TimeoutException {
        FutureTask<BootstrapFrame> exchange = new FutureTask<>(() -> {
            try (BootstrapSocket agent =
                    BootstrapSocket.blocking(SocketChannel.open(UnixDomainSocketAddress.of(socket)))) {
                agent.write(BootstrapFrame.of(BootstrapFrame.Kind.VIEW, 0, question));
                return agent.read();
            }
        });
        Thread asking = new Thread(exchange, "braid-ask");
        asking.setDaemon(true);
        asking.start();
        try {
            BootstrapFrame answer = exchange.get(seconds, TimeUnit.SECONDS);
            if (answer.kind() != BootstrapFrame.Kind.VIEW || answer.number() != BootstrapFrame.VERSION) {
                return null;
            } else if (answer.body().length == 0) {
                throw new LaunchError(1, "the job has too many ranks for braid top");
            }
            return JobView.decode(answer.body());
        } catch (ExecutionException e) {
            return null;
        } finally {
            exchange.cancel(true);
        }
    }
}
