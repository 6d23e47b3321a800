package org.braidmpi.stress;

import java.util.concurrent.atomic.AtomicReference;
import org.braidmpi.bml.progress.RankLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IZ_Result;

/** Each thread enters twice, so that entries fall before, during and after the change to a lock. */
@JCStressTest
@Outcome(id = "4, false", expect = Expect.ACCEPTABLE, desc = "The threads never met")
@Outcome(id = "4, true", expect = Expect.ACCEPTABLE, desc = "The threads met, and shared the gate")
@Outcome(expect = Expect.FORBIDDEN, desc = "Two threads were inside at once, or one missed what the other wrote")
@State
public class RankLockSharing implements RankLock.Engine {
    private final AtomicReference<Runnable> mail = new AtomicReference<>();
    private final RankLock lock = new RankLock(this);
    private int entries;

    public RankLockSharing() {
        lock.shareOnDemand();
    }

    @Actor
    public void first() {
        count(true);
        count(false);
    }

    @Actor
    public void second() {
        count(false);
        count(true);
    }

    @Arbiter
    public void judge(IZ_Result result) {
        result.r1 = entries;
        result.r2 = lock.isShared();
    }

    private void count(boolean readsMail) {
        lock.enter();
        int before = entries;
        Runnable task = readsMail ? mail.getAndSet(null) : null;
        if (task != null) {
            task.run();
        }
        entries = before + 1;
        lock.leave();
    }

    @Override
    public void post(Runnable task) {
        mail.set(task);
    }

    @Override
    public void whileQueued() {}

    @Override
    public void onLeave() {}
}
