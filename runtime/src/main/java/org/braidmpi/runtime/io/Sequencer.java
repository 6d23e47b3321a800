package org.braidmpi.runtime.io;

import java.util.ArrayDeque;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Poller;
import org.braidmpi.bml.progress.Progress;

/**
 * Runs the collective operations on one file, one after another, so that their messages never mix. Progress drives
 * one that nobody is blocked on. A blocked thread drives its own, and so can leave the lock while it waits for the
 * disk.
 */
final class Sequencer implements Poller {
    private final Progress progress;
    private final ArrayDeque<StepSequence> queue = new ArrayDeque<>();
    private boolean polled;
    private boolean advancing;

    Sequencer(Progress progress) {
        this.progress = progress;
    }

    /** Starts the operation once those before it are done. It never waits. */
    void start(StepSequence operation) {
        queue.add(operation);
        if (!polled) {
            polled = true;
            progress.add(this);
        }
        progress();
    }

    /** Runs the operation to its end. */
    void run(StepSequence operation) {
        drain();
        while (!operation.isDone()) {
            progress.await(new Ready(operation));
            operation.step(progress.lock());
        }
    }

    void drain() {
        for (StepSequence first = queue.peek(); first != null; first = queue.peek()) {
            progress.await(first);
        }
    }

    /** Met when the operation's next step can run. */
    private record Ready(StepSequence operation) implements Condition {
        @Override
        public boolean isDone() {
            return operation.isReady();
        }

        /** What the operation awaits fails by itself, and must be over before its buffers are. */
        @Override
        public void abort(MpiError cause) {}

        @Override
        public void tellNeeds(Needs needs) {
            operation.tellNeeds(needs);
        }
    }

    @Override
    public int progress() {
        // A send that lacks credit polls, and so comes back here.
        if (advancing) {
            return 0;
        }
        advancing = true;
        try {
            StepSequence first = queue.peek();
            if (first == null || !first.isReady()) {
                return 0;
            }
            first.step(null);
            if (first.isDone()) {
                queue.remove();
            }
            if (queue.isEmpty()) {
                polled = false;
                progress.remove(this);
            }
            return 1;
        } finally {
            advancing = false;
        }
    }
}
