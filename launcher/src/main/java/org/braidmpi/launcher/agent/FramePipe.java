package org.braidmpi.launcher.agent;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Frames over the standard streams of ssh or srun, so that the launcher opens no port. Each is one line of text: srun
 * passes on whole lines only, and what a login script prints can be told apart. Both ends send heartbeats.
 */
public abstract class FramePipe implements FrameSink {
    /** Starts a line that holds a frame. */
    private static final String MARK = "<braid>";

    private static final int LONGEST_LINE = (BootstrapFrame.MAX_BODY + 1024) / 3 * 4;
    private static final int TICK_MS = 250;

    private final BlockingQueue<BootstrapFrame> outbox = new LinkedBlockingQueue<>();
    private final AtomicInteger silentTicks = new AtomicInteger();
    private final BootstrapFrame last = BootstrapFrame.of(Kind.HEARTBEAT, 0, 0);
    private volatile @Nullable Worker writer;
    private volatile boolean silenceExpected;

    protected abstract void onFrame(BootstrapFrame frame);

    /** A line that is no frame. */
    protected abstract void onText(String line);

    /** The other end has closed, if {@code problem} is empty, or cannot be understood, or has been silent. */
    protected abstract void onLost(String problem);

    @Override
    public final void send(BootstrapFrame frame) {
        outbox.add(frame);
    }

    /** While the other end is stopped on purpose, it cannot send heartbeats. */
    protected final void expectSilence(boolean expected) {
        silenceExpected = expected;
    }

    public final void startReading(InputStream stream) {
        new Worker("braid-link-in") {
            @Override
            protected void work() throws IOException {
                readAll(stream);
                onLost("");
            }

            @Override
            protected void ended(Exception cause) {
                onLost(String.valueOf(cause.getMessage()));
            }
        }.start();
    }

    /** Starts to send frames and heartbeats, and to listen for those of the other end, unless the limit is 0. */
    public final void startWriting(OutputStream stream, int silenceSeconds) {
        Worker started = new Worker("braid-link-out") {
            @Override
            protected void work() throws IOException, InterruptedException {
                try (OutputStream out = new BufferedOutputStream(stream, 1 << 16)) {
                    writeAll(out, Math.min(5000, Math.max(1, silenceSeconds) * 200L));
                }
            }
        };
        writer = started;
        started.start();
        if (silenceSeconds > 0) {
            new Worker("braid-link-watch") {
                @Override
                protected void work() throws InterruptedException {
                    // Ticks and not the clock, lest a pause of this process be blamed on the other.
                    while (silenceExpected || silentTicks.incrementAndGet() <= silenceSeconds * 1000 / TICK_MS) {
                        Thread.sleep(TICK_MS);
                    }
                    onLost("it has not answered for " + silenceSeconds + " s (the setting plm_host_timeout)");
                }
            }.start();
        }
    }

    /** Sends what is queued, for up to a second, and closes the stream. */
    public final void finishWriting() throws InterruptedException {
        outbox.add(last);
        Worker started = writer;
        if (started != null) {
            started.join(1000);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void writeAll(OutputStream out, long heartbeatMillis) throws IOException, InterruptedException {
        for (BootstrapFrame frame; (frame = outbox.poll(heartbeatMillis, TimeUnit.MILLISECONDS)) != last; ) {
            out.write(MARK.getBytes(StandardCharsets.US_ASCII));
            out.write(Base64.getEncoder().encode((frame == null ? last : frame).encode()));
            out.write('\n');
            if (outbox.isEmpty()) {
                out.flush();
            }
        }
    }

    private void readAll(InputStream stream) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] chunk = new byte[1 << 16];
        for (int count; (count = stream.read(chunk)) >= 0; ) {
            silentTicks.set(0);
            int start = 0;
            for (int i = 0; i < count; i++) {
                if (chunk[i] == '\n') {
                    line.write(chunk, start, i - start);
                    take(line.toString(StandardCharsets.UTF_8).stripTrailing());
                    line.reset();
                    start = i + 1;
                }
            }
            line.write(chunk, start, count - start);
            if (line.size() > LONGEST_LINE) {
                throw new IOException("it sent a line of more than " + LONGEST_LINE + " bytes");
            }
        }
    }

    private void take(String line) throws IOException {
        int mark = line.indexOf(MARK);
        if (mark != 0) {
            onText(mark < 0 ? line : line.substring(0, mark));
        }
        if (mark < 0) {
            return;
        }
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(line.substring(mark + MARK.length())));
            BootstrapFrame frame = BootstrapFrame.ofHeader(bytes);
            bytes.get(BootstrapFrame.HEADER_LENGTH, frame.body());
            if (frame.kind() != Kind.HEARTBEAT) {
                onFrame(frame);
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException("it sent a damaged message (" + e.getMessage() + ")", e);
        }
    }
}
