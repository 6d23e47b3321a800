package org.braidmpi.bml.route;

import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * A sender's bytes, lent to the link that would otherwise copy them in case they must be sent again. They must stay as
 * they are until the loan is over. The link ends it soon even if the receiver computes, by making the copy after all.
 */
public abstract class Loan {
    private final Cursor data;
    private int fragments;

    /** Who borrows. */
    public interface Borrower {
        /** Until the next call, fragments that are sent from the loan's cursor need no copy. */
        void offer(@Nullable Loan loan);

        /** Nothing more will be lent. The borrower calls {@link Loan#returned} when it has let go of all. */
        void recall(Loan loan);
    }

    protected Loan(Cursor data) {
        this.data = data;
    }

    public final Cursor data() {
        return data;
    }

    public final boolean isOut() {
        return fragments > 0;
    }

    /** The borrower holds so many fragments more, or fewer. */
    public final void count(int change) {
        fragments += change;
    }

    public abstract void returned();
}
