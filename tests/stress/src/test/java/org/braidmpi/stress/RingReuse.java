package org.braidmpi.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(
        id = {"true, true", "false, true"},
        expect = Expect.ACCEPTABLE,
        desc = "Refused, or written over what was read")
@Outcome(expect = Expect.FORBIDDEN, desc = "The sender overwrote a message that was still being read")
@State
public class RingReuse {
    private final Ring ring = new Ring().fill(32);

    @Actor
    public void sender(ZZ_Result result) {
        result.r1 = ring.write(2, 32);
    }

    @Actor
    public void receiver(ZZ_Result result) {
        result.r2 = ring.readUntilRoom();
    }
}
