package org.braidmpi.launcher.watch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.report.TraceEventCodec;
import org.jspecify.annotations.Nullable;

/**
 * Writes a trace while its job runs. Every write ends with the closing brackets, which the next one overwrites, so the
 * file is whole JSON even if mpirun is killed.
 */
final class TraceFile {
    private static final String HEAD = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
            + "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"tid\":1,\"ts\":0,\"args\":{\"name\":\"rank 0\"}}";
    /** While the job runs, the writer rests this many times as long as it works, to leave the cores to the ranks. */
    private static final int REST = 19;

    private final BlockingQueue<BootstrapFrame> batches = new LinkedBlockingQueue<>();
    private final CountDownLatch jobEnded = new CountDownLatch(1);
    private final Timeline timeline;
    private final Worker writer = new Writer();
    private final FileChannel file;
    private Path path;
    private long end;
    private volatile long lastHeard = System.nanoTime();
    private volatile @Nullable Exception failure;

    TraceFile(String name, List<String> hostOfRank) {
        timeline = new Timeline(hostOfRank);
        path = Path.of(name);
        try {
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                throw new IOException("it is not a regular file");
            }
            file = claim();
            write(HEAD.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new LaunchError(1, "--trace: cannot write " + name + " (" + e + ")");
        }
        writer.start();
    }

    /** A spawned job inherits the setting, and must not write over its parent's trace. */
    private FileChannel claim() throws IOException {
        FileChannel channel = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!isTaken(channel)) {
            return channel.truncate(0);
        }
        channel.close();
        path = Path.of(path + "." + ProcessHandle.current().pid());
        return claim();
    }

    private static boolean isTaken(FileChannel channel) {
        try {
            return channel.tryLock() == null;
        } catch (IOException e) {
            // A file system with no locks.
            return false;
        }
    }

    /** The queue is bounded by the setting mpi_trace_limit, which the ranks apply. */
    void add(BootstrapFrame report) {
        lastHeard = System.nanoTime();
        if (failure == null) {
            batches.add(report);
        }
    }

    /** Writes all that is left, and returns what to tell the user. */
    String finish() throws InterruptedException {
        long quietNanos = System.nanoTime() - lastHeard;
        batches.add(BootstrapFrame.of(BootstrapFrame.Kind.STOP, 0, 0));
        jobEnded.countDown();
        writer.join();
        try (file) {
            if (failure == null) {
                timeline.close(quietNanos);
                write(timeline.take());
            }
        } catch (IOException e) {
            failure = e;
        }
        if (failure != null) {
            return "the trace " + path + " is incomplete: " + failure.getMessage();
        }
        String text =
                "the trace " + path + " has " + timeline.events() + " events and " + timeline.arrows() + " arrows";
        if (timeline.dropped() > 0) {
            text += "; " + timeline.dropped() + " events were dropped (see mpi_trace_limit and mpi_trace_buffer)";
        }
        if (timeline.backwards() > 0) {
            text += "; " + timeline.backwards() + " arrows point backwards, as the hosts' clocks differ";
        }
        return text;
    }

    boolean failed() {
        return failure != null;
    }

    private void write(byte[] events) throws IOException {
        try {
            writeAtEnd(events);
            end += events.length;
        } catch (IOException full) {
            // What was written before is still worth having.
            file.truncate(end);
            writeAtEnd(new byte[0]);
            throw full;
        }
    }

    private void writeAtEnd(byte[] events) throws IOException {
        byte[] tail =
                ("\n],\"otherData\":{\"dropped\":" + timeline.dropped() + "}}\n").getBytes(StandardCharsets.UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(events.length + tail.length)
                .put(events)
                .put(tail)
                .flip();
        while (bytes.hasRemaining()) {
            file.write(bytes, end + bytes.position());
        }
    }

    private final class Writer extends Worker {
        Writer() {
            super("braid-trace");
        }

        @Override
        protected void work() throws IOException, InterruptedException {
            for (BootstrapFrame batch = batches.take();
                    batch.kind() != BootstrapFrame.Kind.STOP;
                    batch = batches.take()) {
                long start = System.nanoTime();
                timeline.add(batch.rank(), TraceEventCodec.Batch.decode(batch.body()));
                write(timeline.take());
                jobEnded.await(REST * (System.nanoTime() - start), TimeUnit.NANOSECONDS);
            }
        }

        @Override
        protected void ended(Exception cause) {
            failure = cause;
            batches.clear();
        }
    }
}
