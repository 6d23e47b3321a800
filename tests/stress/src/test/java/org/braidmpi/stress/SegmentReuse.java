package org.braidmpi.stress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

@JCStressTest
@Outcome(id = "false, .*", expect = Expect.FORBIDDEN, desc = "The writer overwrote a record that was being read")
@Outcome(id = "true, true, false", expect = Expect.FORBIDDEN, desc = "The writer sleeps for room, and nobody rings")
@Outcome(expect = Expect.ACCEPTABLE, desc = "The cell was used again after it was read")
@State
public class SegmentReuse {
    /** This record has the cell of the first. */
    private static final int ONE_LAP_LATER = 64;

    private final SegmentPair pair = new SegmentPair();

    public SegmentReuse() {
        pair.write(0, 1);
    }

    @Actor
    public void writer(ZZZ_Result result) {
        pair.write(ONE_LAP_LATER, 2);
        result.r2 = pair.writer.wouldSleep;
    }

    @Actor
    public void reader(ZZZ_Result result) {
        result.r1 = pair.reads(0, 1);
        pair.reader.sharedSegment.end();
        result.r3 = pair.reader.rang;
    }
}
