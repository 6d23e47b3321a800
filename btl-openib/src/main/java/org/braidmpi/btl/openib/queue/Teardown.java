package org.braidmpi.btl.openib.queue;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.rdma.Slab;

/** Remembers each thing as it is taken, and releases all in the one order that is safe, however far set-up got. */
public final class Teardown {
    /** In the order of release. The channel outlasts the thread that reads it. */
    public enum Stage {
        QUEUE_PAIRS,
        SHARED_QUEUE,
        COMPLETION_QUEUE,
        MEMORY,
        DOMAIN,
        THREAD,
        CHANNEL,
        DEVICE
    }

    public interface Step {
        void release() throws NativeFailure;
    }

    private record Entry(Stage stage, Step step) {}

    private final List<Entry> entries = new ArrayList<>();

    public void add(Stage stage, Step step) {
        entries.add(new Entry(stage, step));
    }

    Slab own(Slab slab) {
        add(Stage.MEMORY, slab::close);
        return slab;
    }

    /** Returns what went wrong. Whatever could not be released is leaked, which is safer than to free it. */
    List<String> run() {
        List<String> failures = new ArrayList<>();
        boolean threadRuns = false;
        for (Stage stage : Stage.values()) {
            for (Entry entry : entries) {
                try {
                    if (entry.stage == stage && !threadRuns) {
                        entry.step.release();
                    }
                } catch (NativeFailure e) {
                    failures.add(e.getMessage());
                    threadRuns = stage == Stage.THREAD;
                }
            }
        }
        entries.clear();
        return failures;
    }
}
