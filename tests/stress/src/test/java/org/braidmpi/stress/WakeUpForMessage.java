package org.braidmpi.stress;

import org.braidmpi.btl.sm.SleepFlag;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(id = "false, false", expect = Expect.FORBIDDEN, desc = "The receiver sleeps, and nobody rings")
@Outcome(expect = Expect.ACCEPTABLE, desc = "The bell rings, or the receiver sees the message")
@State
public class WakeUpForMessage {
    private final Ring ring = new Ring();
    private final SleepFlag flag = new SleepFlag(ring.segment);

    @Actor
    public void sender(ZZ_Result result) {
        ring.write(1, 1);
        result.r1 = flag.isRaised();
    }

    @Actor
    public void receiver(ZZ_Result result) {
        Ring.settle(flag);
        result.r2 = ring.read() == 1;
    }
}
