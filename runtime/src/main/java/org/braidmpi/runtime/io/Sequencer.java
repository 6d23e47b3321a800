package org.braidmpi.runtime.io;

import java.util.ArrayDeque;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Poller;
import org.braidmpi.bml.Progress;

/**
 * Runs the collective operations on one file, one after another, so that their messages never mix. Progress drives
 * one that nobody is blocked on. A blocked thread drives its own, and so can leave the gate while it waits for the
 * disk.
 */
final class Sequencer implements Poller {
    private final Progress progress;
    private final ArrayDeque<Steps> queue = new ArrayDeque<>();
    private boolean polled;
    private boolean advancing;

    Sequencer(Progress progress) {
        this.progress = progress;
    }

    /** Starts the operation once those before it are done. It never waits. */
    void start(Steps operation) {
        queue.add(operation);
        if (!polled) {
            polled = true;
            progress.add(this);
        }
        progress();
    }

    /** Runs the operation to its end. */
    void run(Steps operation) {
        drain();
        while (!operation.isMet()) {
            progress.await(new Ready(operation));
            operation.step(progress.gate());
        }
    }

    void drain() {
        for (Steps first = queue.peek(); first != null; first = queue.peek()) {
            progress.await(first);
        }
    }

    /** Met when the operation's next step can run. */
    private record Ready(Steps operation) implements Condition {
        @Override
        public boolean isMet() {
            return operation.isReady();
        }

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
            Steps first = queue.peek();
            if (first == null || !first.isReady()) {
                return 0;
            }
            first.step(null);
            if (first.isMet()) {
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
