package org.braidmpi.stress;

import org.braidmpi.rdma.Registrar;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;

@JCStressTest
@Outcome(id = "true, true, 1, 0", expect = Expect.ACCEPTABLE, desc = "One registration served both, and was evicted")
@Outcome(expect = Expect.FORBIDDEN, desc = "The buffer was registered twice, or a use was miscounted")
@State
public class RegistrationOfOneBuffer {
    private final Pins pins = new Pins();

    @Actor
    public void first(LLLL_Result result) {
        result.r1 = pins.use(Pins.FIRST);
    }

    @Actor
    public void second(LLLL_Result result) {
        result.r2 = pins.use(Pins.FIRST);
    }

    /** If the entry is idle, as it must be, the other buffer pushes it out. */
    @Arbiter
    public void afterwards(LLLL_Result result) {
        result.r3 = pins.made();
        pins.cache.acquire(Pins.SECOND, 0, 100, Registrar.REMOTE_READ);
        result.r4 = pins.alive() - 1;
    }
}
