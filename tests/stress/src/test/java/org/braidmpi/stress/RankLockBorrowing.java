package org.braidmpi.stress;

import org.braidmpi.bml.progress.RankLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IZ_Result;

/** The program's thread must wait for the borrower, and neither be refused nor have to share the lock. */
@JCStressTest
@Outcome(id = "0, false", expect = Expect.ACCEPTABLE, desc = "Every entry was counted")
@Outcome(expect = Expect.FORBIDDEN, desc = "Two threads were inside at once, or one missed what the other wrote")
@State
public class RankLockBorrowing implements RankLock.Engine {
    private final RankLock lock = new RankLock(this);
    private int entries;
    private int borrowed;

    @Actor
    public void program() {
        for (int i = 0; i < 2; i++) {
            lock.enter();
            entries++;
            lock.leave();
        }
    }

    @Actor
    public void borrower() {
        lock.setBorrower(Thread.currentThread());
        for (int i = 0; i < 2; i++) {
            if (lock.tryBorrow()) {
                entries++;
                borrowed++;
                lock.leave();
            }
        }
    }

    @Arbiter
    public void judge(IZ_Result result) {
        result.r1 = entries - borrowed - 2;
        result.r2 = lock.isShared();
    }

    @Override
    public void post(Runnable task) {
        throw new AssertionError("nobody may ask for sharing");
    }

    @Override
    public void whileQueued() {}

    @Override
    public void onLeave() {}
}
