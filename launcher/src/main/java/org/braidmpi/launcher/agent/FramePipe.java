package org.braidmpi.launcher.agent;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.jspecify.annotations.Nullable;

/**
 * Frames over the standard streams of ssh or srun, so that a job needs no port of the launcher's. Each is one line of
 * text: srun passes on whole lines only, and what a login script prints can be told apart. Both ends send heartbeats.
 *
 * <p>Frames are numbered, and kept until the other end has counted them. So when the streams close or fall silent, they
 * can go on over one of the {@link SparePaths}.
 */
public abstract class FramePipe implements FrameSink {
    /** Starts a line that holds a frame. */
    private static final String MARK = "<braid>";

    private static final int LONGEST_LINE = (BootstrapFrame.MAX_BODY + 1024) / 3 * 4;
    private static final int TICK_MS = 250;

    private static final int HEARTBEAT_MS = 1000;
    private static final int SILENT_TICKS_BEFORE_SPARE = 3 * HEARTBEAT_MS / TICK_MS;

    private static final int SILENT_TICKS_OF_A_LOST_TASK = 3 * SILENT_TICKS_BEFORE_SPARE;

    private final NumberedFrames frames = new NumberedFrames();
    private final Object taking = new Object();
    private final boolean sharesStreams;
    private final AtomicInteger silentTicksOfSpare = new AtomicInteger();
    private final AtomicInteger silentTicks = new AtomicInteger();

    // Guarded by frames.
    private SparePaths.@Nullable Path spare;
    private boolean spareWorks;
    private boolean usesSpare;
    private boolean streamEnded;
    private boolean finishing;

    private volatile @Nullable Worker writer;
    private volatile boolean silenceExpected;

    /** @param sharesStreams whether they are {@link SharedStreams}, which are spared what the spare path can carry */
    protected FramePipe(boolean sharesStreams) {
        this.sharesStreams = sharesStreams;
    }

    protected abstract void onFrame(BootstrapFrame frame);

    /** A line that is no frame. */
    protected abstract void onText(String line);

    /** The other end has closed, if {@code problem} is empty, or cannot be understood, or has been silent. */
    protected abstract void onLost(String problem);

    @Override
    public final void send(BootstrapFrame frame) {
        synchronized (frames) {
            long number = frames.add(frame);
            if (usesSpare && spare != null) {
                spare.send(frames.encode(number));
            }
            frames.notifyAll();
        }
    }

    final void setSparePath(SparePaths.Path path) {
        synchronized (frames) {
            spare = path;
        }
    }

    final void beatOnSparePath() {
        synchronized (frames) {
            if (spare != null) {
                spare.send(frames.heartbeat());
            }
        }
    }

    /** The first message only shows that the path works. Any later one means that the other end has turned to it. */
    final void takeFromSparePath(byte[] message) {
        synchronized (frames) {
            if (spareWorks) {
                turnToSpare();
            } else if (answersFirstBeat()) {
                beatOnSparePath();
            }
            spareWorks = true;
            if (sharesStreams && !answersFirstBeat()) {
                turnToSpare();
            }
        }
        silentTicksOfSpare.set(0);
        onSpareWorks();
        silentTicks.set(0);
        try {
            take(message);
        } catch (IOException e) {
            onLost(String.valueOf(e.getMessage()));
        }
    }

    protected void onSpareWorks() {}

    /** True at the agent's end. */
    protected boolean answersFirstBeat() {
        return false;
    }

    /** For good, though the streams carry every frame too for as long as they can. Returns whether there is a spare. */
    private boolean turnToSpare() {
        synchronized (frames) {
            SparePaths.Path path = spareWorks ? spare : null;
            if (path != null && !usesSpare) {
                usesSpare = true;
                path.send(frames.heartbeat());
                for (long number = frames.first(); number < frames.end(); number++) {
                    path.send(frames.encode(number));
                }
            }
            return path != null;
        }
    }

    final void onSparePathLost() {
        boolean wasLast;
        synchronized (frames) {
            spare = null;
            wasLast = streamEnded;
            frames.notifyAll();
        }
        if (wasLast) {
            onLost("");
        }
    }

    /** The other end counts as gone, and finds that out if it is not. */
    protected final void abandonSparePath() {
        synchronized (frames) {
            if (spare != null) {
                spare.abandon();
            }
            spare = null;
        }
    }

    private void onStreamEnded() {
        boolean goesOn;
        synchronized (frames) {
            streamEnded = true;
            goesOn = turnToSpare();
        }
        if (!goesOn) {
            onLost("");
        }
    }

    /** While the other end is stopped on purpose, it cannot send heartbeats. */
    protected final void expectSilence(boolean expected) {
        silenceExpected = expected;
    }

    public final void startReading(InputStream stream) {
        synchronized (frames) {
            streamEnded = false;
        }
        new Worker("braid-link-in") {
            @Override
            protected void work() throws IOException {
                readAll(stream);
                onStreamEnded();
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
                    writeAll(out, Math.min(HEARTBEAT_MS, Math.max(1, silenceSeconds) * 200L));
                }
            }
        };
        writer = started;
        started.start();
        new Worker("braid-link-watch") {
            @Override
            protected void work() throws InterruptedException {
                watch(silenceSeconds);
            }
        }.start();
    }

    /** It counts ticks and not the clock, lest a pause of this process be blamed on the other. */
    private void watch(int silenceSeconds) throws InterruptedException {
        while (true) {
            int ticks = silenceExpected ? 0 : silentTicks.incrementAndGet();
            if (silenceSeconds > 0 && ticks > silenceSeconds * 1000 / TICK_MS) {
                onLost("it has not answered for " + silenceSeconds + " s (the setting plm_host_timeout)");
                return;
            }
            if (ticks > SILENT_TICKS_OF_A_LOST_TASK && hasLostItsSpare()) {
                onLost("");
                return;
            }
            synchronized (frames) {
                if (ticks > SILENT_TICKS_BEFORE_SPARE) {
                    turnToSpare();
                }
                // While nothing is heard, one beat in the queue is enough.
                silentTicksOfSpare.incrementAndGet();
                if (usesSpare && ticks <= SILENT_TICKS_BEFORE_SPARE) {
                    beatOnSparePath();
                }
            }
            Thread.sleep(TICK_MS);
        }
    }

    /** Sends what is queued, for up to a second, and closes the stream. */
    public final void finishWriting() throws InterruptedException {
        synchronized (frames) {
            finishing = true;
            frames.notifyAll();
        }
        Worker started = writer;
        if (started != null) {
            started.join(1000);
        }
    }

    private void writeAll(OutputStream out, long heartbeatMillis) throws IOException, InterruptedException {
        for (long next = 0; ; ) {
            byte[] message;
            boolean more;
            synchronized (frames) {
                if (next == frames.end() && !finishing) {
                    frames.wait(heartbeatMillis);
                }
                while (isSpared()) {
                    frames.wait(heartbeatMillis);
                }
                next = Math.max(next, frames.first());
                if (next == frames.end() && finishing) {
                    return;
                }
                message = next < frames.end() ? frames.encode(next++) : frames.heartbeat();
                more = next < frames.end();
            }
            out.write(MARK.getBytes(StandardCharsets.US_ASCII));
            out.write(Base64.getEncoder().encode(message));
            out.write('\n');
            if (!more) {
                out.flush();
            }
        }
    }

    /** A shared stream does not end with a task that is killed whole, but then the spare path does. */
    private boolean hasLostItsSpare() {
        synchronized (frames) {
            return sharesStreams && usesSpare && spare == null;
        }
    }

    private boolean isSpared() {
        return sharesStreams
                && usesSpare
                && spare != null
                && !finishing
                && silentTicksOfSpare.get() <= SILENT_TICKS_BEFORE_SPARE;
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
            take(Base64.getDecoder().decode(line.substring(mark + MARK.length())));
        } catch (IllegalArgumentException e) {
            throw NumberedFrames.damaged(e);
        }
    }

    /** From either path. */
    private void take(byte[] message) throws IOException {
        synchronized (taking) {
            BootstrapFrame frame;
            synchronized (frames) {
                frame = frames.take(message);
            }
            if (frame != null) {
                onFrame(frame);
            }
        }
    }
}
