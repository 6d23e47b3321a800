package org.braidmpi.runtime.objects;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * Collectives with one object from or for each rank, on the terms of {@link ObjectCollectives}. A rank gets its own
 * object back, not a copy. Each begins with an empty collective, by which calls that do not match are found.
 */
public final class SingleObjectCollectives {
    private final Communicator comm;
    private final CollectiveCalls plain;
    private final int size;
    private final int own;
    private final @Nullable Object[] results;
    private final @Nullable ObjectMessage[] outgoing;
    private final int[] expected;

    /** For one call. */
    public SingleObjectCollectives(Communicator comm) {
        this.comm = comm;
        plain = comm.rank().collectives();
        size = comm.local().size();
        own = comm.ownRank();
        results = new Object[size];
        outgoing = new ObjectMessage[size];
        expected = new int[size];
        Arrays.fill(expected, ObjectCollectives.NONE);
    }

    public @Nullable Object bcast(@Nullable Object value, int root) {
        boolean isRoot = comm.isRoot(root);
        plain.bcast(CallForm.BLOCKING, comm, null, 0, 0, Type.BYTE, root);
        ObjectCollectives call = new ObjectCollectives(comm, CollectiveKind.BCAST);
        if (!isRoot) {
            call.bcast(null, 1, root, this::keep);
            return results[root];
        }
        int[] others = IntStream.range(0, size)
                .filter(rank -> rank != own)
                .map(comm.local()::peer)
                .toArray();
        new ObjectStream(comm.rank(), comm.context() + 1, others, message -> call.bcast(message, 1, root, this::keep))
                .send("object", value, 0);
        return value;
    }

    /** Null away from the root. */
    public @Nullable List<@Nullable Object> gather(@Nullable Object value, int root) {
        boolean isRoot = comm.isRoot(root);
        runEmpty(CollectiveKind.GATHER, root);
        ObjectCollectives call = new ObjectCollectives(comm, CollectiveKind.GATHER);
        if (isRoot) {
            return collect(call, value);
        }
        outgoing[root] = wrap(call, value);
        call.exchange(outgoing, expected, this::keep);
        return null;
    }

    public @Nullable Object scatter(@Nullable List<?> values, int root) {
        boolean isRoot = comm.isRoot(root);
        long[] count = {values == null ? -1 : values.size()};
        plain.bcast(CallForm.BLOCKING, comm, count, 0, 1, Type.LONG, root);
        if (count[0] != size) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "at the root, objects " + (count[0] < 0 ? "is null" : "has " + count[0] + " entries")
                            + ", but needs one for each of " + size + " ranks");
        }
        ObjectCollectives call = new ObjectCollectives(comm, CollectiveKind.SCATTER);
        if (isRoot) {
            @Nullable Object[] all = comm.rank().outsideLock(Objects.requireNonNull(values)::toArray);
            Arrays.setAll(outgoing, rank -> rank == own ? null : wrap(call, all[rank]));
            results[root] = all[root];
        } else {
            expected[root] = 1;
        }
        call.exchange(outgoing, expected, this::keep);
        return results[root];
    }

    public List<@Nullable Object> allGather(@Nullable Object value) {
        runEmpty(CollectiveKind.ALL_GATHER, 0);
        ObjectCollectives call = new ObjectCollectives(comm, CollectiveKind.ALL_GATHER);
        Arrays.fill(outgoing, wrap(call, value));
        outgoing[own] = null;
        return collect(call, value);
    }

    private void runEmpty(CollectiveKind kind, int root) {
        plain.sending(null, 0, 0, Type.BYTE).receiving(null, 0, 0, Type.BYTE).run(kind, CallForm.BLOCKING, comm, root);
    }

    /** Receives an object from every other rank. */
    private List<@Nullable Object> collect(ObjectCollectives call, @Nullable Object value) {
        Arrays.fill(expected, 1);
        expected[own] = ObjectCollectives.NONE;
        results[own] = value;
        call.exchange(outgoing, expected, this::keep);
        return new ArrayList<>(Arrays.asList(results));
    }

    private static ObjectMessage wrap(ObjectCollectives call, @Nullable Object value) {
        return call.wrap(new @Nullable Object[] {value});
    }

    private void keep(int rank, @Nullable Object[] objects) {
        results[rank] = objects[0];
    }
}
