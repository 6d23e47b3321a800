package org.braidmpi.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

@JCStressTest
@Outcome(id = "false, .*", expect = Expect.FORBIDDEN, desc = "The record came before its payload")
@Outcome(id = "true, true, false", expect = Expect.FORBIDDEN, desc = "The reader sleeps, and nobody rings")
@Outcome(expect = Expect.ACCEPTABLE, desc = "The whole payload, seen at once or after the bell")
@State
public class SegmentPublication {
    private final SegmentPair pair = new SegmentPair();

    @Actor
    public void writer(ZZZ_Result result) {
        pair.write(0, 7);
        pair.writer.sharedSegment.end();
        result.r3 = pair.writer.rang;
    }

    @Actor
    public void reader(ZZZ_Result result) {
        result.r1 = pair.reads(0, 7);
        result.r2 = pair.reader.wouldSleep;
    }
}
