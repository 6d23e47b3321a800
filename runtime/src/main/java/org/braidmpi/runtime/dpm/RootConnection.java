package org.braidmpi.runtime.dpm;

import java.util.Map;
import java.util.function.UnaryOperator;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.rte.control.JobPort;
import org.braidmpi.rte.control.PortChannel;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * The root's way to the other root, through a port. It is opened by the first exchange, so that all hear of a failure.
 */
abstract class RootConnection implements UnaryOperator<byte[]> {
    final Progress progress;
    private final long collectives;
    private final ErrorClass errorClass;
    private long start;
    private long limit = Progress.FOREVER;
    private @Nullable PortChannel channel;

    RootConnection(Communicator comm, ErrorClass errorClass) {
        progress = comm.rank().progress();
        collectives = comm.collectiveScope().context();
        this.errorClass = errorClass;
    }

    abstract PortChannel open();

    /** The channel of the meeting; null at any rank but the root. */
    final @Nullable PortChannel channel() {
        return channel;
    }

    /** Bounds the wait for the other side to turn up, if the info has a timeout. */
    final void limitBy(Map<String, String> info) {
        start = System.nanoTime();
        limit = timeoutNanos(info, Progress.FOREVER);
    }

    static long timeoutNanos(Map<String, String> info, long absent) {
        String text = info.get("timeout");
        try {
            double seconds = text == null ? 0 : Double.parseDouble(text);
            if (seconds >= 0) {
                return text == null ? absent : (long) (seconds * 1e9);
            }
        } catch (NumberFormatException e) {
            throw notSeconds(text);
        }
        throw notSeconds(text);
    }

    private static MpiError notSeconds(@Nullable String text) {
        return new MpiError(ErrorClass.INFO_VALUE, "the info key timeout is \"" + text + "\", but must be seconds");
    }

    final void await(Condition condition) {
        long left = limit == Progress.FOREVER ? limit : Math.max(0, limit - (System.nanoTime() - start));
        Condition unlessGroupFails = new Condition() {
            @Override
            public boolean isDone() {
                return condition.isDone();
            }

            @Override
            public void tellNeeds(Needs needs) {
                needs.communicator(collectives);
                needs.unknown();
            }
        };
        if (!progress.await(unlessGroupFails, left)) {
            throw new MpiError(errorClass, "the other side did not come within the timeout of " + limit / 1e9 + " s");
        }
    }

    /** A caller that is still on the line, or null once {@code hopeless} is met. */
    final @Nullable PortChannel awaitCaller(JobPort port, Condition hopeless) {
        while (true) {
            await(() -> port.hasCaller() || hopeless.isDone());
            PortChannel caller = port.takeCaller();
            if (caller == null || caller.ending() == null) {
                return caller;
            }
        }
    }

    @Override
    public final byte[] apply(byte[] message) {
        boolean first = channel == null;
        PortChannel open = channel == null ? open() : channel;
        channel = open;
        open.send(message);
        await(open::hasNews);
        byte[] answer = open.take();
        if (answer == null) {
            String what = first ? "nobody accepts at the port: " : "the other side is lost: ";
            throw new MpiError(errorClass, what + open.ending());
        }
        limit = Progress.FOREVER;
        return answer;
    }
}
