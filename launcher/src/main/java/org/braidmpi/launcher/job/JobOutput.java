package org.braidmpi.launcher.job;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.Warnings;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/** Where the ranks' output and the launcher's notices go. The merger starts with the first of them. */
final class JobOutput {
    private static final int BROKEN_PIPE = 141;

    private final OutputStyle style;
    private final Job job;
    private volatile int agents;
    private volatile @Nullable Path[] files = {};
    private @Nullable OutputMerger merger;

    JobOutput(OutputStyle style, Job job) {
        this.style = style;
        this.job = job;
    }

    /** Makes every rank's files, empty. */
    void open(List<String> hostOfRank, int agentCount) {
        agents = agentCount;
        @Nullable Path[] made = new Path[2 * hostOfRank.size()];
        for (int stream = 0; stream < made.length; stream++) {
            Path file = style.file(stream / 2, hostOfRank, stream % 2 + 1);
            made[stream] = file;
            try {
                if (file != null) {
                    Files.createDirectories(
                            Objects.requireNonNull(file.toAbsolutePath().getParent()));
                    Files.write(file, new byte[0]);
                }
            } catch (IOException e) {
                throw new LaunchError(1, "cannot write the ranks' output to " + file + " (" + e + ")");
            }
        }
        files = made;
    }

    /** Takes an OUTPUT or a NOTICE, on any thread. */
    void take(FrameSink from, BootstrapFrame frame) {
        merger().publish(
                        from,
                        frame.kind() == Kind.OUTPUT
                                ? frame
                                : BootstrapFrame.of(Kind.NOTICE, 0, 0, Warnings.signed(frame.text())));
    }

    /** Writes all that is left, and then the message, unless it is empty. */
    void finish(String message) throws InterruptedException {
        OutputMerger started;
        synchronized (this) {
            started = merger;
        }
        if (started != null) {
            started.finish(!message.isEmpty());
        }
        if (!message.isEmpty()) {
            System.err.writeBytes((Warnings.signed(message) + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }

    private @Nullable Path fileOf(int stream) {
        return files[stream];
    }

    private synchronized OutputMerger merger() {
        if (merger == null) {
            merger = new OutputMerger(style, agents, this::fileOf, this::cannotWrite);
        }
        return merger;
    }

    private void cannotWrite(IOException cause) {
        boolean readerLeft = String.valueOf(cause.getMessage()).contains("Broken pipe");
        job.end(
                readerLeft ? BROKEN_PIPE : 1,
                readerLeft ? "" : "cannot write the ranks' output: " + cause.getMessage());
    }
}
