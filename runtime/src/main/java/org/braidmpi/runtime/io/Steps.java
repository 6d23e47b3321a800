package org.braidmpi.runtime.io;

import java.util.ArrayDeque;
import org.braidmpi.bml.Gate;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/** An operation made of steps, each of which starts some others and names the step that follows when they are done. */
abstract class Steps extends Operation {
    private final ArrayDeque<Operation> awaited = new ArrayDeque<>();
    private Runnable next = this::first;
    private @Nullable Gate mayLeave;

    Steps() {
        begin();
    }

    abstract void first();

    /** Whether the next step can run. */
    final boolean isReady() {
        for (Operation first = awaited.peek(); first != null && first.isMet(); first = awaited.peek()) {
            MpiError failure = first.error();
            if (failure != null) {
                fail(failure);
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

    /** {@code gate} is null inside progress, where no other thread may be let in. */
    final void step(@Nullable Gate gate) {
        mayLeave = gate;
        next.run();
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
        Gate gate = mayLeave;
        int held = gate == null ? 0 : gate.suspend();
        MpiError failure = null;
        try {
            work.run();
        } catch (MpiError e) {
            failure = e;
        } finally {
            if (gate != null) {
                gate.resume(held);
            }
        }
        if (failure != null) {
            fail(failure);
        }
    }
}
