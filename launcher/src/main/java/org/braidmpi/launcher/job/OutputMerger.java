package org.braidmpi.launcher.job;

import com.lmax.disruptor.EventHandler;
import com.lmax.disruptor.TimeoutBlockingWaitStrategy;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import com.lmax.disruptor.util.DaemonThreadFactory;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.braidmpi.launcher.agent.Agent;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/** The one thread that writes the output of all ranks, fed through the Disruptor by the threads that read it. */
final class OutputMerger implements EventHandler<OutputMerger.Slot> {
    private final OutputStyle style;
    private final IntFunction<@Nullable Path> fileOf;
    private final Consumer<IOException> onFailure;
    private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
    private final OutputStream err = new BufferedOutputStream(new FileOutputStream(FileDescriptor.err), 1 << 16);
    private final LineJoiner lines;
    private final Disruptor<Slot> disruptor;
    private final CountDownLatch finished = new CountDownLatch(1);
    private boolean broken;

    /** A frame of OUTPUT, a NOTICE, or the STOP after which nothing follows. */
    static final class Slot {
        @Nullable
        BootstrapFrame frame;

        @Nullable
        FrameSink from;
    }

    /** {@code fileOf} gives the file for twice a rank plus 0 for its output or 1 for its errors. */
    OutputMerger(OutputStyle style, int agents, IntFunction<@Nullable Path> fileOf, Consumer<IOException> onFailure) {
        this.style = style;
        this.fileOf = fileOf;
        this.onFailure = onFailure;
        lines = new LineJoiner(style, out, err);
        // With room for every agent's window no producer waits, even when nobody reads the output.
        int slots = Integer.highestOneBit(agents * Agent.OUTPUT_WINDOW + 512) * 2;
        TimeoutBlockingWaitStrategy waiting =
                new TimeoutBlockingWaitStrategy(LineJoiner.SHOW_UNFINISHED / 2, TimeUnit.MILLISECONDS);
        disruptor = new Disruptor<>(Slot::new, slots, DaemonThreadFactory.INSTANCE, ProducerType.MULTI, waiting);
        disruptor.handleEventsWith(this);
        disruptor.start();
    }

    void publish(@Nullable FrameSink from, BootstrapFrame frame) {
        long sequence = disruptor.getRingBuffer().next();
        Slot slot = disruptor.get(sequence);
        slot.from = from;
        slot.frame = frame;
        disruptor.getRingBuffer().publish(sequence);
    }

    /** Returns when all is written. */
    void finish(boolean messageFollows) throws InterruptedException {
        publish(null, BootstrapFrame.of(Kind.STOP, 0, messageFollows ? 1 : 0));
        finished.await();
    }

    @Override
    public void onEvent(Slot slot, long sequence, boolean endOfBatch) {
        BootstrapFrame frame = Objects.requireNonNull(slot.frame);
        slot.frame = null;
        try {
            if (!broken) {
                write(frame);
                flushIf(endOfBatch || frame.kind() == Kind.STOP);
            }
        } catch (IOException e) {
            fail(e);
        }
        if (frame.kind() == Kind.STOP) {
            finished.countDown();
        } else if (frame.kind() == Kind.OUTPUT && slot.from != null) {
            slot.from.send(BootstrapFrame.of(Kind.OUTPUT_WRITTEN, 0, 0));
        }
    }

    @Override
    public void onTimeout(long sequence) {
        try {
            if (!broken) {
                lines.show(Job.now());
                flushIf(true);
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    private void write(BootstrapFrame frame) throws IOException {
        if (frame.kind() == Kind.STOP) {
            lines.finish();
            if (frame.number() != 0) {
                lines.endLines();
            }
        } else if (frame.kind() == Kind.NOTICE) {
            lines.add(LineJoiner.LAUNCHER, 2, (frame.text() + "\n").getBytes(StandardCharsets.UTF_8), Job.now());
        } else {
            Path file = fileOf.apply(2 * frame.rank() + frame.number() - 1);
            if (file != null) {
                // Opened for each piece, as a large job has more files than a process may hold open.
                Files.write(file, frame.body(), StandardOpenOption.APPEND);
            }
            if (style.shows(frame.number())) {
                lines.add(frame.rank(), frame.number(), frame.body(), Job.now());
            }
        }
    }

    private void flushIf(boolean due) throws IOException {
        if (due) {
            out.flush();
            err.flush();
        }
    }

    private void fail(IOException cause) {
        broken = true;
        onFailure.accept(cause);
    }
}
