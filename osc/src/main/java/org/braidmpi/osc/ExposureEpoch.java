package org.braidmpi.osc;

import java.util.BitSet;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;

/** The target's side of post, start, complete and wait. As a condition, it is met when all origins have completed. */
final class ExposureEpoch implements Condition {
    private final Target[] members;
    private final long context;
    private final BitSet originsLeft = new BitSet();
    private boolean open;

    ExposureEpoch(Target[] members, long context) {
        this.context = context;
        this.members = members;
    }

    boolean isOpen() {
        return open;
    }

    void open(int[] origins) {
        open = true;
        for (int origin : origins) {
            originsLeft.set(origin);
        }
    }

    /** Returns false if that origin was not expected. */
    boolean onComplete(Target origin) {
        boolean expected = originsLeft.get(origin.rank);
        originsLeft.clear(origin.rank);
        return expected;
    }

    void close() {
        open = false;
    }

    @Override
    public boolean isDone() {
        return originsLeft.isEmpty();
    }

    @Override
    public void tellNeeds(Needs needs) {
        needs.communicator(context);
        originsLeft.stream().forEach(origin -> needs.peer(members[origin].peer));
    }

    @Override
    public String awaited() {
        int others = originsLeft.cardinality() - 1;
        return others < 0
                ? ""
                : members[originsLeft.nextSetBit(0)] + (others == 0 ? "" : " and " + others + " more")
                        + " to call complete";
    }
}
