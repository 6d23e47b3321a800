package org.braidmpi.stress;

import org.braidmpi.btl.sm.SleepFlag;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(id = "false, false", expect = Expect.FORBIDDEN, desc = "The sender sleeps on a full ring, and nobody rings")
@Outcome(expect = Expect.ACCEPTABLE, desc = "The sender sees the room, or the bell rings")
@State
public class WakeUpForRoom {
    private final Ring ring = new Ring().fill(1);
    private final SleepFlag flag = new SleepFlag(ring.segment);

    @Actor
    public void sender(ZZ_Result result) {
        Ring.settle(flag);
        result.r1 = ring.write(2, 1);
    }

    @Actor
    public void receiver(ZZ_Result result) {
        ring.readUntilRoom();
        result.r2 = flag.isRaised();
    }
}
