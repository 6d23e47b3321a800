package org.braidmpi.runtime.objects;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Arguments;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Communicators;
import org.braidmpi.runtime.Serialization;
import org.jspecify.annotations.Nullable;

/**
 * Collectives of objects on an intracommunicator, inside the rank's gate. A rank gets its own object back, not a copy.
 * If one object cannot travel, the call still runs to its end, and then fails at the ranks that sent or awaited it.
 */
public final class ObjectCollectives {
    /** The most bytes of all ranks' objects that an allGather holds at once; larger ones are streamed. */
    private static final int GATHERED_BYTES = 4 << 20;

    private final Communicator comm;
    private final int size;
    private final int own;

    public ObjectCollectives(Communicator comm) {
        this.comm = comm;
        size = comm.local().size();
        own = comm.ownRank();
    }

    public @Nullable Object bcast(@Nullable Object value, int root) {
        if (!comm.isRoot(root)) {
            ByteBuffer first = bcastFrame(null, 0, root);
            byte[] scratch = new byte[first.limit()];
            return Frames.read(root, first, id -> bcastFrame(scratch, 0, root));
        }
        Frames.write(value, 0, (frame, length, first) -> bcastFrame(frame, length, root), true);
        return value;
    }

    /** Null away from the root. */
    public @Nullable List<@Nullable Object> gather(@Nullable Object value, int root) {
        boolean isRoot = comm.isRoot(root);
        // An empty gather, so that this call is checked against the other ranks' calls as any collective is.
        comm.rank().collectives().gather(CallForm.BLOCKING, comm, null, 0, 0, Type.BYTE, null, 0, 0, Type.BYTE, root);
        if (!isRoot) {
            ObjectMessages.sendInCollective(comm, value, root);
            return null;
        }
        byte[] scratch = new byte[Frames.LARGEST];
        return forEachRank(rank -> rank == own ? value : ObjectMessages.receiveInCollective(comm, rank, scratch));
    }

    public @Nullable Object scatter(@Nullable List<?> values, int root) {
        boolean isRoot = comm.isRoot(root);
        long[] count = {values == null ? -1 : values.size()};
        comm.rank().collectives().bcast(CallForm.BLOCKING, comm, count, 0, 1, Type.LONG, root);
        if (count[0] != size) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "at the root, objects " + (count[0] < 0 ? "is null" : "has " + count[0] + " entries")
                            + ", but needs one for each of " + size + " ranks");
        }
        if (!isRoot) {
            return ObjectMessages.receiveInCollective(comm, root, new byte[Frames.LARGEST]);
        }
        return forEachRank(rank -> {
                    Object value = Objects.requireNonNull(values).get(rank);
                    if (rank != own) {
                        ObjectMessages.sendInCollective(comm, value, rank);
                    }
                    return value;
                })
                .get(own);
    }

    /** Small objects travel together in one allGatherv; each of the others is broadcast. */
    public List<@Nullable Object> allGather(@Nullable Object value) {
        byte[] small = serializeIfSmall(value);
        int[] lengths = Arrays.stream(Communicators.allGather(comm, small.length))
                .mapToInt(Math::toIntExact)
                .toArray();
        int[] starts = Arguments.starts(lengths);
        byte[] all = new byte[starts[size - 1] + lengths[size - 1]];
        comm.rank()
                .collectives()
                .allGatherv(
                        CallForm.BLOCKING, comm, small, 0, small.length, Type.BYTE, all, 0, lengths, starts, Type.BYTE);
        return forEachRank(rank -> {
            if (lengths[rank] == 0) {
                return bcast(value, rank);
            }
            return rank == own
                    ? value
                    : Serialization.read(
                            "the object from rank " + rank, new ByteArrayInputStream(all, starts[rank], lengths[rank]));
        });
    }

    /** Empty if the object is too large, or cannot be serialized, which its broadcast then reports. */
    private byte[] serializeIfSmall(@Nullable Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] from, int offset, int length) {
                if (length > GATHERED_BYTES / size - count) {
                    throw new MpiError(ErrorClass.TRUNCATE, "the object is large");
                }
                super.write(from, offset, length);
            }
        };
        try {
            Serialization.write("object", value, bytes);
            return bytes.toByteArray();
        } catch (MpiError e) {
            return new byte[0];
        }
    }

    private ByteBuffer bcastFrame(byte @Nullable [] reusable, int rootLength, int root) {
        int[] length = {rootLength};
        comm.rank().collectives().bcast(CallForm.BLOCKING, comm, length, 0, 1, Type.INT, root);
        if (length[0] < Frames.HEADER || length[0] > Frames.LARGEST) {
            throw Frames.notAnObject(root);
        }
        byte[] frame = reusable != null ? reusable : new byte[length[0]];
        comm.rank().collectives().bcast(CallForm.BLOCKING, comm, frame, 0, length[0], Type.BYTE, root);
        return ByteBuffer.wrap(frame, 0, length[0]);
    }

    private List<@Nullable Object> forEachRank(IntFunction<@Nullable Object> step) {
        List<@Nullable Object> results = new ArrayList<>(size);
        MpiError failure = null;
        for (int rank = 0; rank < size; rank++) {
            try {
                results.add(step.apply(rank));
            } catch (MpiError e) {
                if (e instanceof JobFailed || e.errorClass() == ErrorClass.NOT_SAME) {
                    throw e;
                }
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return results;
    }
}
