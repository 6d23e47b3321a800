package org.braidmpi.runtime.io;

import java.util.ArrayDeque;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.RankLock;
import org.jspecify.annotations.Nullable;

/** An operation made of steps, each of which starts some others and names the step that follows when they are done. */
abstract class StepSequence extends Operation {
    private final ArrayDeque<Operation> awaited = new ArrayDeque<>();
    private Runnable next = this::first;
    private @Nullable RankLock mayLeave;

    /** A member has died, so what the next step would work on has not come. */
    private boolean brokenOff;

    StepSequence() {
        begin();
    }

    abstract void first();

    /** Whether the next step can run. */
    final boolean isReady() {
        for (Operation first = awaited.peek(); first != null && first.isDone(); first = awaited.peek()) {
            MpiError failure = first.error();
            if (failure != null) {
                fail(failure);
                brokenOff |= failure.errorClass().isSurvivable();
            }
            awaited.remove().recycle();
        }
        return awaited.isEmpty();
    }

    @Override
    public final void tellNeeds(Needs needs) {
        Operation first = isReady() ? null : awaited.peek();
        if (first == null) {
            needs.unknown();
        } else {
            first.tellNeeds(needs);
        }
    }

    /** {@code lock} is null inside progress, where no other thread may be let in. */
    final void step(@Nullable RankLock lock) {
        mayLeave = lock;
        if (brokenOff) {
            complete();
        } else {
            next.run();
        }
    }

    final void expect(Operation started) {
        awaited.add(started);
    }

    final void then(Runnable step) {
        next = step;
    }

    /**
     * Runs work that touches only the file and this operation. After a failure the steps go on, for the others' sake.
     */
    final void onDisk(Runnable work) {
        RankLock lock = mayLeave;
        int held = lock == null ? 0 : lock.suspend();
        MpiError failure = null;
        try {
            work.run();
        } catch (MpiError e) {
            failure = e;
        } finally {
            if (lock != null) {
                lock.resume(held);
            }
        }
        if (failure != null) {
            fail(failure);
        }
    }
}
