package org.braidmpi.osc;

import java.util.ArrayDeque;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Poller;
import org.braidmpi.datatype.memory.Region;

/**
 * Locks in a segment that all members have mapped. Each part has two words, on cache lines of their own:
 *
 * <pre>
 * +0    waiters 20 | waiting writers 20 | exclusive 1 | readers 20
 * +128  the {@link AtomicsLock}
 * </pre>
 *
 * A waiter counts itself in the very word that it waits on, so whoever unlocks sees that there is someone to wake.
 */
final class SharedLocks implements Locks {
    private static final int LINE_BYTES = 128;
    private static final long READER = 1;
    private static final long EXCLUSIVE = 1L << 20;
    private static final long WRITER = 1L << 21;
    private static final long WAITER = 1L << 41;
    private static final long HOLDERS = WRITER - 1;
    private static final long WRITERS = WAITER - WRITER;

    private final Windows windows;
    private final Target[] targets;
    private final Region memory;
    private final long context;
    private final ArrayDeque<Wait> idle = new ArrayDeque<>();

    SharedLocks(Windows windows, Target[] targets, Region memory, long context) {
        this.context = context;
        this.windows = windows;
        this.targets = targets;
        this.memory = memory;
    }

    static int bytesFor(int ranks) {
        return lockWord(ranks);
    }

    static int atomicsWord(int rank) {
        return lockWord(rank) + LINE_BYTES;
    }

    private static int lockWord(int rank) {
        return 2 * LINE_BYTES * rank;
    }

    @Override
    public void acquire(Target target, boolean exclusive) {
        int word = lockWord(target.rank);
        long obstacles = exclusive ? HOLDERS : EXCLUSIVE | WRITERS;
        if (!tryTake(word, obstacles, exclusive ? EXCLUSIVE : READER)) {
            await(target, obstacles, exclusive);
        }
    }

    private void await(Target target, long obstacles, boolean exclusive) {
        Wait spare = idle.poll();
        Wait wait = spare != null ? spare : new Wait(target);
        long mark = exclusive ? WAITER + WRITER : WAITER;
        wait.target = target;
        wait.exclusive = exclusive;
        wait.obstacles = obstacles;
        wait.change = (exclusive ? EXCLUSIVE : READER) - mark;
        wait.taken = false;
        memory.getAndAddLong(lockWord(target.rank), mark);
        windows.progress.add(wait);
        try {
            if (!exclusive && !windows.progress.await(wait, COURTESY_NANOS)) {
                wait.obstacles = EXCLUSIVE;
            }
            windows.progress.await(wait);
        } finally {
            windows.progress.remove(wait);
        }
        idle.push(wait);
    }

    private boolean tryTake(int word, long obstacles, long change) {
        for (long seen = memory.getLongVolatile(word); (seen & obstacles) == 0; seen = memory.getLongVolatile(word)) {
            if (memory.compareAndSetLong(word, seen, seen + change)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void release(Target target, boolean exclusive) {
        long before = memory.getAndAddLong(lockWord(target.rank), exclusive ? -EXCLUSIVE : -READER);
        if (before >= WAITER) {
            for (Target member : targets) {
                windows.bml.route(member.peer).nudge();
            }
        }
    }

    @Override
    public boolean needsTarget() {
        return false;
    }

    @Override
    public boolean onSignal(int type, Target from) {
        return false;
    }

    /** A poller, so that the lock is taken at once even when another thread drives progress. */
    private final class Wait implements Poller, Condition {
        Target target;
        boolean exclusive;
        long obstacles;
        long change;
        boolean taken;

        Wait(Target target) {
            this.target = target;
        }

        @Override
        public void tellNeeds(Needs needs) {
            needs.communicator(context);
            needs.anyRank();
        }

        @Override
        public String awaited() {
            return Locks.describe(target, exclusive);
        }

        @Override
        public int progress() {
            if (taken) {
                return 0;
            }
            taken = tryTake(lockWord(target.rank), obstacles, change);
            return taken ? 1 : 0;
        }

        @Override
        public boolean isDone() {
            return taken;
        }
    }
}
