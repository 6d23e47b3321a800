package org.braidmpi.collectives.schedule;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operand;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps of a schedule as far as they go without waiting. After an error it still plays its part, so that
 * the other ranks do not hang, and reports the error at the end.
 */
public final class ScheduleRunner {
    /** The largest block that the pool has. */
    public static final long MOST_TEMPORARY_BYTES = 1 << 30;

    /** The size of a message that did not fit its receive. */
    public static final long MORE = Long.MAX_VALUE;

    private final Workspace workspace;
    private final Schedule schedule;
    private final Call call;
    private final MessageCarrier carrier;
    private final Cursor[] cursors = {new Cursor(), new Cursor(), new Cursor()};
    private final Operand[] operands = {new Operand(), new Operand(), new Operand()};

    private BlockPool.@Nullable Block temporary;
    private int next;
    private int openTransfers;
    private int stages;
    private long missingBytes;
    private boolean deaf;
    private boolean aborted;
    private @Nullable RuntimeException failure;

    public ScheduleRunner(Workspace workspace, Schedule schedule, Call call, MessageCarrier carrier) {
        this.workspace = workspace;
        this.schedule = schedule;
        this.call = call;
        this.carrier = carrier;
    }

    /** Goes back to the first step. */
    public void start() {
        next = 0;
        stages = 0;
        openTransfers = 0;
        missingBytes = 0;
        deaf = false;
        aborted = false;
        failure = call.lateError();
        long bytes = schedule.temporaryBytes();
        if (bytes > MOST_TEMPORARY_BYTES) {
            throw new MpiError(
                    ErrorClass.NO_MEM,
                    "items of this size need " + bytes + " bytes of scratch space, but a collective can have "
                            + MOST_TEMPORARY_BYTES + "; use more items of a smaller type");
        }
        if (bytes > 0) {
            temporary = workspace.blocks().take((int) bytes);
        }
    }

    /** Returns true when all is done. It must not be called from inside the carrier's methods. */
    public boolean advance() {
        for (; next < schedule.length() && !aborted; next++) {
            long bytes = schedule.bytes(next);
            switch (schedule.action(next)) {
                case Schedule.SEND -> {
                    openTransfers++;
                    carrier.send(schedule.number(next), schedule.operand(next, 0), bytes - missingBytes);
                }
                case Schedule.RECEIVE -> {
                    if (!deaf) {
                        openTransfers++;
                        carrier.receive(schedule.number(next), schedule.operand(next, 0), bytes);
                    }
                }
                case Schedule.AWAIT -> {
                    if (openTransfers > 0) {
                        return false;
                    }
                }
                case Schedule.COPY -> copy(bytes);
                case Schedule.REDUCE -> reduce(bytes);
                default -> stage(bytes);
            }
        }
        if (openTransfers > 0) {
            return false;
        }
        if (temporary != null) {
            workspace.blocks().give(temporary);
            temporary = null;
        }
        return true;
    }

    /** Whether {@link #advance} can get further. */
    public boolean isReady() {
        return openTransfers == 0;
    }

    public void sent() {
        openTransfers--;
    }

    /** A receive for {@code expected} bytes met a message of {@code actual} bytes. */
    public void received(int sender, long expected, long actual) {
        openTransfers--;
        if (actual < expected && schedule.shortfall() != Schedule.Shortfall.WRONG) {
            missingBytes = schedule.shortfall() == Schedule.Shortfall.PASSED_ON ? expected - actual : 0;
        } else if (actual != expected) {
            // A rank with less data sends fewer messages, so the next might never come.
            deaf |= actual < expected;
            fail(sizesDiffer(sender, expected, actual));
        }
    }

    /** Takes no further step. The run ends with this error once the transfers in flight have. */
    public void abort(MpiError cause) {
        failure = cause;
        aborted = true;
    }

    public void fail(RuntimeException error) {
        if (failure == null) {
            failure = error;
        }
    }

    /** The first error of this run: a size that differs, a failed transfer, or what a user's operation threw. */
    public @Nullable RuntimeException failure() {
        return failure;
    }

    /** Points the cursor at bytes that a step names. */
    public Cursor bind(Cursor cursor, long place, long bytes) {
        long area = Place.area(place);
        if (area != Place.TEMPORARY) {
            return (area == Place.SEND ? call.send() : call.receive()).bind(cursor, place, bytes);
        }
        return temporary == null
                ? cursor.bindBytes(null, 0, 0)
                : cursor.bindBytes(temporary.region(), temporary.offset() + Place.offset(place), bytes);
    }

    /** The error for a message whose size shows that two ranks passed different counts or types. */
    public static MpiError sizesDiffer(int sender, long expected, long actual) {
        return new MpiError(
                actual > expected ? ErrorClass.TRUNCATE : ErrorClass.COUNT,
                "rank " + sender + " sent " + (actual == MORE ? "more" : actual + " bytes")
                        + " where this rank's count and type make " + expected + " bytes"
                        + "; the ranks of a collective must agree on the amount of data");
    }

    private void copy(long bytes) {
        long from = schedule.operand(next, 0);
        long to = schedule.operand(next, 1);
        long strides = schedule.operand(next, 2);
        for (int run = schedule.number(next); run > 0; run--) {
            workspace.reducer().copy(operand(0, from, bytes), operand(1, to, bytes), bytes);
            from += strides >> 32;
            to += (int) strides;
        }
        cursors[0].release();
        cursors[1].release();
    }

    private void reduce(long bytes) {
        Operand left = operand(0, schedule.operand(next, 0), bytes);
        Operand right = operand(1, schedule.operand(next, 1), bytes);
        Operand out = operand(2, schedule.operand(next, 2), bytes);
        try {
            workspace.reducer().combine(call.reduction(), left, right, out, bytes);
        } catch (RuntimeException e) {
            fail(e);
        }
        for (Cursor cursor : cursors) {
            cursor.release();
        }
    }

    private void stage(long bytes) {
        int action = schedule.action(next);
        CollectiveKind kind = action == Schedule.HOST_ARRIVE
                ? CollectiveKind.BARRIER
                : action == Schedule.HOST_BCAST ? CollectiveKind.BCAST : CollectiveKind.REDUCE;
        Call stage = carrier.prepareStage(kind, schedule.number(next));
        long in = schedule.operand(next, 0);
        long out = schedule.operand(next, 1);
        if (kind == CollectiveKind.REDUCE) {
            stage.setReduction(call.reduction());
            point(stage.send(), in, bytes);
            if (stage.isRoot() && in == out) {
                stage.setInPlace();
            }
        }
        if (kind == CollectiveKind.BCAST || stage.isRoot()) {
            point(stage.receive(), out, bytes - missingBytes);
        }
        try {
            long brought = carrier.runStage(stages++);
            if (kind == CollectiveKind.BCAST
                    && brought < bytes - missingBytes
                    && schedule.shortfall() == Schedule.Shortfall.WRONG) {
                fail(sizesDiffer(call.teams().levels().host().member(stage.root()), bytes, brought));
            }
        } catch (JobFailed e) {
            throw e;
        } catch (MpiError e) {
            // As with messages: after a wrong size or a user's error this rank still plays its part, but after nothing
            // else.
            if (e.errorClass() == ErrorClass.TRUNCATE
                    || e.errorClass() == ErrorClass.COUNT
                    || e.errorClass() == ErrorClass.OP) {
                fail(e);
            } else {
                abort(e);
            }
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    private void point(Blocks part, long place, long bytes) {
        long area = Place.area(place);
        if (area != Place.TEMPORARY) {
            part.setPart(area == Place.SEND ? call.send() : call.receive(), place, bytes);
        } else if (temporary == null) {
            part.setRegular(null, 0, 0, Type.BYTE, 1);
        } else {
            part.setRegular(temporary.region(), temporary.offset() + Place.offset(place), bytes, Type.BYTE, 1);
        }
    }

    private Operand operand(int index, long place, long bytes) {
        if (temporary != null && Place.area(place) == Place.TEMPORARY) {
            return operands[index].of(temporary.region(), temporary.offset() + (int) Place.offset(place));
        }
        return operands[index].of(bind(cursors[index], place, bytes));
    }
}
