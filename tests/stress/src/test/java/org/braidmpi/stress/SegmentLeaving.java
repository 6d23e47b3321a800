package org.braidmpi.stress;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.shm.SharedCollectiveSegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(id = "false, false", expect = Expect.FORBIDDEN, desc = "Both left, and neither saw that their calls differed")
@Outcome(expect = Expect.ACCEPTABLE, desc = "At least one reports the mismatch")
@State
public class SegmentLeaving {
    private final SegmentPair pair = new SegmentPair();

    public SegmentLeaving() {
        pair.writer.sharedSegment.begin(1, CollectiveTag.of(1, CollectiveKind.BCAST, CallForm.BLOCKING, 0));
        pair.reader.sharedSegment.begin(1, CollectiveTag.of(1, CollectiveKind.BCAST, CallForm.BLOCKING, 1));
    }

    @Actor
    public void first(ZZ_Result result) {
        result.r1 = objects(pair.writer.sharedSegment);
    }

    @Actor
    public void second(ZZ_Result result) {
        result.r2 = objects(pair.reader.sharedSegment);
    }

    private static boolean objects(SharedCollectiveSegment sharedSegment) {
        try {
            sharedSegment.leave(true);
            return false;
        } catch (MpiError e) {
            return true;
        }
    }
}
