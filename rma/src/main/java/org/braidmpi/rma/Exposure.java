package org.braidmpi.rma;

import org.braidmpi.bml.Condition;

/** The target's side of post, start, complete and wait. As a condition, it is met when all origins have completed. */
final class Exposure implements Condition {
    private boolean open;
    private int originsLeft;

    boolean isOpen() {
        return open;
    }

    void open(int origins) {
        open = true;
        originsLeft = origins;
    }

    /** Returns false if no origin was expected. */
    boolean onComplete() {
        return originsLeft-- > 0;
    }

    void close() {
        open = false;
    }

    @Override
    public boolean isMet() {
        return originsLeft == 0;
    }
}
