package org.braidmpi.stress;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.osc.AtomicsLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

@JCStressTest
@Outcome(
        id = {"0, 1", "1, 0"},
        expect = Expect.ACCEPTABLE,
        desc = "One addition after the other")
@Outcome(expect = Expect.FORBIDDEN, desc = "Plain accesses under a window's atomics lock overlapped")
@State
public class AtomicsExclusion {
    private static final int VALUE = 1024;

    private final Region memory = FreshMemory.region();
    private final AtomicsLock lock = new AtomicsLock(memory, 0, false, () -> {});

    @Actor
    public void first(JJ_Result result) {
        result.r1 = fetchAndAdd();
    }

    @Actor
    public void second(JJ_Result result) {
        result.r2 = fetchAndAdd();
    }

    private long fetchAndAdd() {
        lock.acquire();
        long old = memory.getLong(VALUE);
        memory.putLong(VALUE, old + 1);
        lock.release();
        return old;
    }
}
