package org.braidmpi.stress;

import java.util.Arrays;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.shm.Lane;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Three runs, so that each rank uses a cell again, with a sum that shows a stale or a torn one. */
@JCStressTest
@Outcome(id = "true, true", expect = Expect.ACCEPTABLE, desc = "Both ranks got every sum")
@Outcome(expect = Expect.FORBIDDEN, desc = "A cell was read before it was whole, or after it was used again")
@State
public class LaneRuns {
    private static final ThreadLocal<Reducer> REDUCER = ThreadLocal.withInitial(Reducer::new);

    private final SegmentPair pair = new SegmentPair();

    @Actor
    public void first(ZZ_Result result) {
        result.r1 = sums(pair.writer, 0);
    }

    @Actor
    public void second(ZZ_Result result) {
        result.r2 = sums(pair.reader, 1);
    }

    private static boolean sums(SegmentPair.Side side, int rank) {
        long[] in = new long[8];
        long[] out = new long[in.length];
        Sum sum = new Sum(new Call(new Teams(rank, 2, 0, null)));
        sum.call().begin(sum.call().teams(), CollectiveKind.ALL_REDUCE);
        sum.call().setReduction(Reduction.of(Operator.SUM, Type.LONG));
        sum.call().send().setRegular(in, 0, in.length, Type.LONG, 1);
        sum.call().receive().setRegular(out, 0, in.length, Type.LONG, 1);
        Lane lane = new Lane(side.sharedSegment, REDUCER.get(), 0);
        boolean right = true;
        for (int run = 1; run <= 3; run++) {
            Arrays.fill(in, rank == 0 ? run : 100 * run);
            lane.add(sum);
            while (!lane.advance()) {
                Thread.onSpinWait();
            }
            right &= out[0] == 101L * run && out[in.length - 1] == 101L * run;
        }
        return right;
    }

    private record Sum(Call call) implements Lane.User {
        @Override
        public long collectiveTag() {
            return 1;
        }

        @Override
        public void onLaneDone(MpiError error) {}
    }
}
