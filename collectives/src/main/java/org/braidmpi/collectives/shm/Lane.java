package org.braidmpi.collectives.shm;

import java.util.ArrayDeque;
import java.util.List;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operand;
import org.braidmpi.datatype.reduce.Reducer;
import org.jspecify.annotations.Nullable;

/**
 * Room in a shared segment for short barriers and allReduces that must not wait, and that may end in any order with the
 * communicator's other calls. A lane serves one run at a time: each rank posts a cell, and reads everyone else's.
 *
 * <p>Runs use a rank's two cells by turns. A rank posts only after it has read all cells of the run before, and those
 * were posted only after their writers had read the cell that it now overwrites. The run's number is stored with
 * release after the rest of the cell, and loaded with acquire.
 */
public final class Lane {
    /** The most data of a run. */
    static final int BYTES = SegmentLayout.INLINE_BYTES;

    private static final int TAG = 8;
    private static final int SIZE = 16;

    private final SharedCollectiveSegment segment;
    private final Region memory;
    private final Reducer reducer;
    private final int number;
    private final ArrayDeque<User> users = new ArrayDeque<>();
    private final Cursor cursor = new Cursor();
    private final Operand result = new Operand();
    private final Operand[] operands;
    private long runs;

    /** The first rank whose cell of the present run has not been seen. */
    private int awaited;

    /** A collective that runs in a lane. */
    public interface User {
        Call call();

        long collectiveTag();

        /** The run is over. It may be started again from here. */
        void onLaneDone(@Nullable MpiError error);
    }

    public Lane(SharedCollectiveSegment segment, Reducer reducer, int number) {
        this.segment = segment;
        this.memory = segment.memory();
        this.reducer = reducer;
        this.number = number;
        operands = new Operand[segment.ranks()];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = new Operand();
        }
    }

    /** Keeps the segment from serving another communicator, until {@link #release}. */
    public void hold() {
        segment.addUser();
    }

    public void release() {
        segment.removeUser();
    }

    /** Starts a run, after those that came before it. */
    public void add(User user) {
        users.addLast(user);
        if (users.size() == 1) {
            post(user);
        }
    }

    /** Gives a run up. The lane is of no use afterwards, as when a rank has died. */
    public boolean remove(User user) {
        return users.remove(user);
    }

    /** A copy. */
    public List<User> users() {
        return List.copyOf(users);
    }

    public boolean isIdle() {
        return users.isEmpty();
    }

    /** The communicator's number of the rank for which the lane waits. */
    public int awaitedRank() {
        return segment.member(Math.min(awaited, operands.length - 1));
    }

    private void post(User user) {
        int cell = SegmentLayout.laneCell(segment.rank(), number, ++runs);
        int bytes = bytesOf(user.call());
        if (bytes > 0) {
            user.call().input().bind(cursor).read(memory, cell + SegmentLayout.INLINE, bytes);
            cursor.release();
        }
        memory.putLong(cell + TAG, user.collectiveTag());
        memory.putLong(cell + SIZE, bytes);
        memory.putLongRelease(cell, runs);
        segment.wakeOthers();
        awaited = 0;
    }

    /** Ends the present run if every rank has posted, and returns whether it did. */
    public boolean advance() {
        User user = users.peekFirst();
        if (user == null) {
            return false;
        }
        for (; awaited < operands.length; awaited++) {
            if (memory.getLongAcquire(SegmentLayout.laneCell(awaited, number, runs)) != runs) {
                return false;
            }
        }
        MpiError error = combine(user);
        users.removeFirst();
        if (!users.isEmpty()) {
            post(users.getFirst());
        }
        user.onLaneDone(error);
        return true;
    }

    private @Nullable MpiError combine(User user) {
        Call call = user.call();
        int bytes = bytesOf(call);
        for (int writer = 0; writer < operands.length; writer++) {
            int cell = SegmentLayout.laneCell(writer, number, runs);
            long tag = memory.getLong(cell + TAG);
            if (tag != user.collectiveTag()) {
                return CallHistory.mismatch("rank " + segment.rank() + " called " + describe(user.collectiveTag())
                        + " where rank " + writer + " called " + describe(tag));
            } else if (memory.getLong(cell + SIZE) != bytes) {
                return ScheduleRunner.sizesDiffer(writer, bytes, memory.getLong(cell + SIZE));
            }
            operands[writer].of(memory, cell + SegmentLayout.INLINE);
        }
        if (bytes > 0) {
            int paired = operands.length - Integer.highestOneBit(operands.length);
            reducer.fold(
                    call.reduction(),
                    operands,
                    operands.length,
                    paired,
                    result.of(call.receive().bind(cursor)),
                    bytes);
            cursor.release();
        }
        return null;
    }

    private String describe(long tag) {
        return segment.describe(tag) + " as collective number " + (CollectiveTag.sequence(tag) + 1);
    }

    private static int bytesOf(Call call) {
        return call.kind() == CollectiveKind.BARRIER ? 0 : (int) call.receive().bytes(0);
    }
}
