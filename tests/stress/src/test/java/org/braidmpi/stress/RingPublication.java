package org.braidmpi.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

@JCStressTest
@Outcome(
        id = {"0, 0", "0, 1", "1, 0", "1, 2"},
        expect = Expect.ACCEPTABLE,
        desc = "Whole messages, in order")
@Outcome(expect = Expect.FORBIDDEN, desc = "A message was seen before its bytes")
@State
public class RingPublication {
    private final Ring ring = new Ring();

    @Actor
    public void sender() {
        ring.write(1, 2);
        ring.write(2, 24);
    }

    @Actor
    public void receiver(JJ_Result result) {
        result.r1 = ring.read();
        result.r2 = ring.read();
    }
}
