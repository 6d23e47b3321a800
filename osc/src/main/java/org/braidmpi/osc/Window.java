package org.braidmpi.osc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.osc.remote.AccessRequest;
import org.braidmpi.osc.remote.MemoryAccess;
import org.jspecify.annotations.Nullable;

/**
 * One window at one rank. Its accesses check their arguments and their epoch, and take the path that the window chose
 * for their target. Each takes a {@link AccessRequest} if the caller wants a request.
 */
public final class Window {
    private final Windows windows;
    private final Flavor flavor;
    private final WindowResources resources;
    private final Target[] targets;
    private final Target own;
    private final Epochs epochs;
    private final PendingAccesses traffic;
    private final @Nullable Attachments attachments;

    /** How puts and gets reach a rank. */
    public enum Path {
        COPY,
        RDMA,
        MESSAGES
    }

    Window(Windows windows, Flavor flavor, WindowResources resources, Target[] targets, int ownRank, Epochs epochs) {
        this.windows = windows;
        this.flavor = flavor;
        this.resources = resources;
        this.targets = targets;
        this.epochs = epochs;
        own = targets[ownRank];
        traffic = epochs.traffic;
        attachments = flavor == Flavor.DYNAMIC ? new Attachments(windows.progress, resources.area) : null;
    }

    public Epochs epochs() {
        return epochs;
    }

    public AccessRequest newCompletion() {
        return windows.remote.newCompletion();
    }

    public void put(
            @Nullable Object origin,
            int count,
            Type type,
            int rank,
            long displacement,
            int targetCount,
            Type targetType,
            @Nullable AccessRequest completion) {
        readable("origin", origin, count, type, rank);
        Target target = admit(rank, targetCount);
        long bytes = count * type.size();
        windows.accessedBytes += bytes;
        if (target != null && bytes > 0) {
            requireRoom("origin", bytes, "target", bytesOf(targetCount, targetType));
            long address = target.locate(displacement, targetCount, targetType);
            traffic.copies(target).put(Objects.requireNonNull(origin), type, address, targetType, bytes, completion);
        }
    }

    public void get(
            @Nullable Object origin,
            int count,
            Type type,
            int rank,
            long displacement,
            int targetCount,
            Type targetType,
            @Nullable AccessRequest completion) {
        writable("origin", origin, count, type, rank);
        Target target = admit(rank, targetCount);
        long bytes = bytesOf(targetCount, targetType);
        windows.accessedBytes += bytes;
        if (target != null && bytes > 0) {
            long address = target.locate(displacement, targetCount, targetType);
            requireRoom("target", bytes, "origin", count * type.size());
            traffic.copies(target).get(Objects.requireNonNull(origin), type, address, targetType, bytes, completion);
        }
    }

    public void accumulate(
            @Nullable Object origin,
            int count,
            Type type,
            int rank,
            long displacement,
            int targetCount,
            Type targetType,
            Operator operator,
            @Nullable AccessRequest completion) {
        readable("origin", origin, count, type, rank);
        if (operator == Operator.NO_OP) {
            throw new MpiError(ErrorClass.OP, "op is NO_OP, which only getAccumulate and fetchAndOp take");
        }
        Target target = admit(rank, targetCount);
        long bytes = count * type.size();
        windows.accessedBytes += bytes;
        if (target != null && bytes > 0) {
            requireRoom("origin", bytes, "target", bytesOf(targetCount, targetType));
            Reduction reduction = Reduction.of(operator, element("origin", type, targetType));
            target.checkOrder(reduction, origin, null);
            long address = target.locate(displacement, targetCount, targetType);
            traffic.atomics(target)
                    .accumulate(reduction, origin, type, null, type, address, targetType, bytes, completion);
        }
    }

    /** With NO_OP the origin's three arguments mean nothing. */
    public void getAccumulate(
            @Nullable Object origin,
            int count,
            Type type,
            @Nullable Object result,
            int resultCount,
            Type resultType,
            int rank,
            long displacement,
            int targetCount,
            Type targetType,
            Operator operator,
            @Nullable AccessRequest completion) {
        boolean reading = operator == Operator.NO_OP;
        if (!reading) {
            readable("origin", origin, count, type, rank);
        }
        writable("result", result, resultCount, resultType, rank);
        Target target = admit(rank, targetCount);
        if (target == null) {
            return;
        }
        long bytes = bytesOf(targetCount, targetType);
        windows.accessedBytes += bytes;
        long given = reading ? 0 : count * type.size();
        requireRoom("origin", given, "target", bytes);
        if (bytes == 0) {
            return;
        }
        long address = target.locate(displacement, targetCount, targetType);
        requireRoom("target", bytes, "result", resultCount * resultType.size());
        Type element = element("result", resultType, targetType);
        Reduction reduction = Reduction.of(operator, given > 0 ? element("origin", type, targetType) : element);
        target.checkOrder(reduction, origin, result);
        MemoryAccess access = traffic.atomics(target);
        if (given < bytes) {
            // Items that the origin does not reach are only fetched; the rest is then fetched again, atomically.
            Reduction read = Reduction.of(Operator.NO_OP, element);
            access.accumulate(read, null, resultType, result, resultType, address, targetType, bytes, completion);
            if (given > 0 && target.remote != null) {
                target.remote.flush(false);
            }
        }
        if (given > 0) {
            access.accumulate(reduction, origin, type, result, resultType, address, targetType, given, completion);
        }
    }

    public void fetchAndOp(
            @Nullable Object origin,
            @Nullable Object result,
            Type type,
            int rank,
            long displacement,
            Operator operator) {
        Reduction reduction = Reduction.of(operator, predefined(type));
        Object value = operator == Operator.NO_OP ? null : origin;
        if (operator != Operator.NO_OP) {
            readable("origin", origin, 1, type, rank);
        }
        writable("result", result, 1, type, rank);
        Target target = admit(rank, 1);
        windows.accessedBytes += type.size();
        if (target != null) {
            target.checkOrder(reduction, value, result);
            long address = target.locate(displacement, 1, type);
            traffic.atomics(target).accumulate(reduction, value, type, result, type, address, type, type.size(), null);
        }
    }

    public void compareAndSwap(
            @Nullable Object origin,
            @Nullable Object compare,
            @Nullable Object result,
            Type type,
            int rank,
            long displacement) {
        if (type.form() != Type.Form.SCALAR) {
            throw new MpiError(ErrorClass.TYPE, "type is " + type + ", but must be a primitive type, such as LONG");
        }
        readable("origin", origin, 1, type, rank);
        readable("compare", compare, 1, type, rank);
        writable("result", result, 1, type, rank);
        Target target = admit(rank, 1);
        windows.accessedBytes += type.size();
        if (target != null) {
            long address = target.locate(displacement, 1, type);
            int width = (int) type.size();
            long expected = windows.load(Objects.requireNonNull(compare), width);
            long value = windows.load(Objects.requireNonNull(origin), width);
            traffic.atomics(target).compareAndSwap(expected, value, Objects.requireNonNull(result), address, width);
        }
    }

    /** As for a message, the buffer of an access to PROC_NULL may be anything. */
    private void readable(String name, @Nullable Object buffer, int count, Type type, int rank) {
        BufferCheck.readable(name, buffer, 0, rank == Epochs.PROC_NULL ? Math.min(count, 0) : count, type);
        refuseConfined(name, buffer);
    }

    private void writable(String name, @Nullable Object buffer, int count, Type type, int rank) {
        BufferCheck.writable(name, buffer, 0, rank == Epochs.PROC_NULL ? Math.min(count, 0) : count, type);
        refuseConfined(name, buffer);
    }

    private void refuseConfined(String name, @Nullable Object buffer) {
        if (!epochs.isDirect() && targets.length > 1) {
            Confinement.refuse(name, buffer);
        }
    }

    /** Null for PROC_NULL. */
    private @Nullable Target admit(int rank, int targetCount) {
        if (targetCount < 0) {
            throw new MpiError(ErrorClass.COUNT, "targetCount is " + targetCount + ", but must not be negative");
        }
        if (rank == Epochs.PROC_NULL) {
            return null;
        }
        Target target = epochs.target("targetRank", rank);
        epochs.admit(target);
        return target;
    }

    /** Saturates, so that a count which no window can hold is reported as out of range. */
    private static long bytesOf(int count, Type type) {
        return count > type.maxCount() ? Long.MAX_VALUE : count * type.size();
    }

    private static void requireRoom(String from, long bytes, String to, long room) {
        if (bytes > room) {
            throw tooLong(from, bytes, to, room);
        }
    }

    private static MpiError tooLong(String from, long bytes, String to, long room) {
        return new MpiError(
                ErrorClass.TRUNCATE,
                "the " + from + "'s count and type make " + bytes + " bytes, but the " + to + "'s make only " + room);
    }

    @SuppressWarnings("ReferenceEquality")
    private static Type element(String name, Type type, Type targetType) {
        Type element = targetType.madeOf();
        if (element == null || element != type.madeOf()) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    "the " + name + "'s type is " + type + " and the target's is " + targetType
                            + ", but an accumulate needs both to be made of one and the same predefined type");
        }
        return element;
    }

    private static Type predefined(Type type) {
        if (!type.isPredefined()) {
            throw new MpiError(ErrorClass.TYPE, "type is " + type + ", but must be predefined; use getAccumulate");
        }
        return type;
    }

    /** The bytes of this rank's part. */
    public long ownSize() {
        return own.size;
    }

    /** The bytes in this rank's unit of displacement. */
    public long ownUnit() {
        return own.unit;
    }

    /** The way that puts and gets to a member take, as far as those made so far have shown. */
    public Path path(int rank) {
        Target target = epochs.target("rank", rank);
        if (target.copies instanceof NearAccess) {
            return Path.COPY;
        }
        return target.remote != null && target.remote.usesRdma() ? Path.RDMA : Path.MESSAGES;
    }

    /** A new view of this rank's part of an allocated or shared window. */
    public ByteBuffer ownBuffer() {
        if (flavor != Flavor.ALLOCATED) {
            requireFlavor(Flavor.SHARED, "an allocated or shared");
        }
        return view(own);
    }

    /** A new view of a member's part of a shared window. PROC_NULL means the lowest member that has any bytes. */
    public ByteBuffer sharedBuffer(int rank) {
        requireFlavor(Flavor.SHARED, "a shared");
        if (rank != Epochs.PROC_NULL) {
            return view(epochs.target("rank", rank));
        }
        for (Target target : targets) {
            if (target.size > 0) {
                return view(target);
            }
        }
        return view(own);
    }

    private static ByteBuffer view(Target target) {
        ByteBuffer all = Objects.requireNonNull(target.mapped).bytes();
        return all.slice(target.mappedOffset, (int) target.size).order(ByteOrder.nativeOrder());
    }

    public Attachments attachments() {
        requireFlavor(Flavor.DYNAMIC, "a dynamic");
        return Objects.requireNonNull(attachments);
    }

    private void requireFlavor(Flavor needed, String words) {
        if (flavor != needed) {
            throw new MpiError(
                    ErrorClass.RMA_FLAVOR,
                    "this is for " + words + " window, but the window is "
                            + flavor.name().toLowerCase(Locale.ROOT));
        }
    }

    /**
     * Collective. If it throws, the window is as it was.
     *
     * @return the error of an access that only now came to light, or null
     */
    public @Nullable MpiError free() {
        MpiError failure = epochs.finish(resources::release);
        resources.closeArea();
        // After a death nobody has waited for the accesses that other members had begun.
        resources.awaitAccesses();
        return failure;
    }
}
