package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;

/** The process of one rank. Its output and its end are passed to the launcher. */
final class RankProcess {
    private static final int CHUNK = 64 * 1024;
    private static final int QUIET_MS = 200;

    private final int rank;
    private final Process process;
    private final FrameSink launcher;
    private final Semaphore outputCredits;
    private final List<Pump> pumps = new ArrayList<>();

    RankProcess(int rank, ProcessBuilder builder, FrameSink launcher, Semaphore outputCredits, RankServer server)
            throws IOException {
        this.rank = rank;
        this.launcher = launcher;
        this.outputCredits = outputCredits;
        process = builder.start();
        pumps.add(new Pump(1, process.getInputStream()));
        pumps.add(new Pump(2, process.getErrorStream()));
        for (Pump pump : pumps) {
            pump.start();
        }
        new Worker("braid-wait") {
            @Override
            protected void work() throws InterruptedException {
                int status = process.waitFor();
                server.drain(rank);
                launcher.send(BootstrapFrame.of(Kind.EXITED, rank, status));
            }
        }.start();
    }

    /** Signals go to the handle: {@link Process#destroy} would close the pipes and lose the rank's last words. */
    ProcessHandle handle() {
        return process.toHandle();
    }

    int rank() {
        return rank;
    }

    void awaitExit() throws InterruptedException {
        process.waitFor();
    }

    OutputStream input() {
        return process.getOutputStream();
    }

    /** Waits for the rest of a dead rank's output. False if a process that it left behind holds a pipe open. */
    boolean awaitOutput() throws InterruptedException {
        boolean complete = true;
        for (Pump pump : pumps) {
            for (long seen = -1; pump.isAlive() && (pump.chunks != seen || pump.waitsForCredit); ) {
                seen = pump.chunks;
                pump.join(QUIET_MS);
                // What arrives once the pipe could have been emptied comes from a process that was left behind.
                if (pump.overdue()) {
                    break;
                }
            }
            complete &= !pump.isAlive();
        }
        return complete;
    }

    private final class Pump extends Worker {
        private static final int LARGEST_PIPE = 1 << 20;

        private final int descriptor;
        private final InputStream stream;
        private volatile long chunks;
        private volatile boolean waitsForCredit;
        private int waits;

        Pump(int descriptor, InputStream stream) {
            super("braid-output");
            this.descriptor = descriptor;
            this.stream = stream;
        }

        boolean overdue() {
            return !waitsForCredit && ++waits > LARGEST_PIPE / CHUNK;
        }

        @Override
        @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes it.
        protected void work() throws IOException, InterruptedException {
            byte[] buffer = new byte[CHUNK];
            // When the rank exits, the JDK takes this monitor to close the pipe, to which a spawned job may still
            // write.
            synchronized (stream) {
                for (int count; (count = stream.read(buffer)) > 0; chunks++) {
                    forward(Arrays.copyOf(buffer, count));
                }
            }
            if (chunks > 0) {
                forward(new byte[0]);
            }
        }

        private void forward(byte[] bytes) throws InterruptedException {
            waitsForCredit = true;
            outputCredits.acquire();
            launcher.send(new BootstrapFrame(Kind.OUTPUT, rank, descriptor, bytes));
            waitsForCredit = false;
        }
    }
}
