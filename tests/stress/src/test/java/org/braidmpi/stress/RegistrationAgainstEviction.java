package org.braidmpi.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZI_Result;

@JCStressTest
@Outcome(id = "true, true, 1", expect = Expect.ACCEPTABLE, desc = "Both keys lived while in use, and one is left")
@Outcome(expect = Expect.FORBIDDEN, desc = "A lookup returned a key that was being evicted, or an entry was lost")
@State
public class RegistrationAgainstEviction {
    private final Pins pins = new Pins();

    public RegistrationAgainstEviction() {
        pins.use(Pins.FIRST);
    }

    @Actor
    public void looksUp(ZZI_Result result) {
        result.r1 = pins.use(Pins.FIRST);
    }

    @Actor
    public void registersAndEvicts(ZZI_Result result) {
        result.r2 = pins.use(Pins.SECOND);
    }

    @Arbiter
    public void afterwards(ZZI_Result result) {
        result.r3 = pins.alive();
    }
}
