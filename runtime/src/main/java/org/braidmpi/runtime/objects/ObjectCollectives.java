package org.braidmpi.runtime.objects;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.jspecify.annotations.Nullable;

/**
 * One collective call with arrays of objects, on an intracommunicator and inside the rank's lock. Every rank gets
 * copies, of its own objects too. If objects cannot travel or be combined, the call still runs to its end, and then
 * fails at the ranks whose results depend on them.
 */
public final class ObjectCollectives {
    /** As the number of objects that are expected from a rank: it sends nothing here. */
    public static final int NONE = -1;

    private final Communicator comm;
    private final CollectiveKind kind;
    private final int size;
    private final int own;
    private final List<ObjectTransfer> sends = new ArrayList<>();
    private @Nullable MpiError failure;

    /** A user's reduction. */
    public interface Combiner {
        /** {@code lower} stems from the lower ranks. Either may be changed. */
        @Nullable
        Object[] combine(@Nullable Object[] lower, @Nullable Object[] higher);
    }

    /** Takes the objects that came from a rank. */
    public interface Delivery {
        void accept(int rank, @Nullable Object[] objects);
    }

    public ObjectCollectives(Communicator comm, CollectiveKind kind) {
        // After a call has failed, its late messages could pass for those of the next.
        MpiError failed = comm.rank().progress().failures().ofContext(comm.context() + 1);
        if (failed != null) {
            throw failed;
        }
        this.comm = comm;
        this.kind = kind;
        size = comm.local().size();
        own = comm.ownRank();
    }

    /** Never fails: the error is kept for the end of the call. */
    public ObjectMessage wrap(@Nullable Object[] objects) {
        try {
            return ObjectMessage.of(comm.rank(), objects);
        } catch (MpiError e) {
            return note(e);
        }
    }

    /** Down a binomial tree. {@code message} counts at the root only, where nothing is delivered. */
    public void bcast(@Nullable ObjectMessage message, int count, int root, Delivery delivery) {
        int place = Math.floorMod(own - root, size);
        ObjectMessage passed = place == 0
                ? Objects.requireNonNull(message)
                : receive(count, (root + place - Integer.highestOneBit(place)) % size);
        for (int step = Math.max(1, 2 * Integer.highestOneBit(place)); place + step < size; step *= 2) {
            send(passed, (own + step) % size);
        }
        if (place != 0) {
            deliver(passed, root, delivery);
        }
        finish();
    }

    /** Delivers what {@link #reduce} returned at rank 0 to every rank. */
    public void share(ObjectMessage result, int count, Delivery delivery) {
        if (own == 0) {
            deliver(result, own, delivery);
        }
        bcast(result, count, 0, delivery);
    }

    /** Any gather, scatter or all-to-all: a message or null for each rank, and a count or {@link #NONE} from each. */
    public void exchange(@Nullable ObjectMessage[] outgoing, int[] expected, Delivery delivery) {
        @Nullable ObjectTransfer[] receives = new ObjectTransfer[size];
        for (int rank = 0; rank < size; rank++) {
            if (expected[rank] != NONE) {
                receives[rank] = ObjectTransfer.receive(comm, expected[rank], rank, kind);
            }
        }
        for (int step = 1; step <= size; step++) {
            ObjectMessage message = outgoing[(own + step) % size];
            if (message != null) {
                send(message, (own + step) % size);
            }
        }
        for (int rank = 0; rank < size; rank++) {
            ObjectTransfer receive = receives[rank];
            if (receive != null) {
                deliver(await(receive), rank, delivery);
            }
        }
        finish();
    }

    /**
     * Combines all ranks' objects in rank order, up a binomial tree. The result is rank 0's, which then hands it on
     * with {@link #share} or {@link #exchange}.
     */
    public ObjectMessage reduce(@Nullable Object[] objects, Combiner combiner) {
        ObjectMessage partial = wrap(objects).copy();
        for (int step = 1; step < size; step *= 2) {
            if ((own & step) != 0) {
                send(partial, own - step);
                break;
            }
            if (own + step < size) {
                partial = combine(partial, own, receive(objects.length, own + step), own + step, combiner);
            }
        }
        return partial;
    }

    /** Delivers the combination of the objects of ranks 0 to this one. */
    public void scan(@Nullable Object[] objects, Combiner combiner, Delivery delivery) {
        ObjectMessage prefix = wrap(objects).copy();
        if (own > 0) {
            prefix = combine(receive(objects.length, own - 1), own - 1, prefix, own, combiner);
        }
        if (own + 1 < size) {
            send(prefix, own + 1);
        }
        deliver(prefix, own, delivery);
        finish();
    }

    /** Cuts what {@link #reduce} returned into a message for each rank. */
    public ObjectMessage[] split(ObjectMessage whole, int[] counts) {
        ObjectMessage[] shares = new ObjectMessage[size];
        Arrays.fill(shares, ObjectMessage.failed());
        deliver(whole, own, (rank, objects) -> {
            int[] starts = Arguments.starts(counts);
            Arrays.setAll(shares, i -> wrap(Arrays.copyOfRange(objects, starts[i], starts[i] + counts[i])));
        });
        return shares;
    }

    /** Never fails: the error is kept for the end of the call. */
    private void deliver(ObjectMessage message, int sender, Delivery delivery) {
        try {
            delivery.accept(sender, message.open(comm, comm.context() + 1, sender));
        } catch (MpiError e) {
            note(e);
        }
    }

    private ObjectMessage combine(
            ObjectMessage lower, int lowerRank, ObjectMessage higher, int higherRank, Combiner combiner) {
        try {
            @Nullable Object[] left = lower.open(comm, lowerRank);
            @Nullable Object[] right = higher.open(comm, higherRank);
            if (lower.count() != higher.count()) {
                throw new MpiError(
                        ErrorClass.COUNT,
                        "rank " + lowerRank + " gave " + lower.count() + " objects, but rank " + higherRank + " gave "
                                + higher.count());
            }
            return ObjectMessage.of(comm.rank(), combiner.combine(left, right));
        } catch (MpiError e) {
            return note(e);
        }
    }

    private void send(ObjectMessage message, int dest) {
        // Every member hears of a death or a revocation by itself, and should raise that and nothing else.
        if (failure == null || !failure.errorClass().isSurvivable()) {
            sends.add(ObjectTransfer.send(comm, message, dest, kind));
        }
    }

    private ObjectMessage receive(int count, int source) {
        return await(ObjectTransfer.receive(comm, count, source, kind));
    }

    private ObjectMessage await(ObjectTransfer receive) {
        try {
            comm.rank().pointToPoint().await(receive);
            return Objects.requireNonNull(receive.received());
        } catch (MpiError e) {
            return note(e);
        }
    }

    private ObjectMessage note(MpiError error) {
        if (error instanceof JobFailed) {
            throw error;
        }
        failure = failure == null || error.errorClass().isSurvivable() ? error : failure;
        return ObjectMessage.failed();
    }

    private void finish() {
        for (ObjectTransfer send : sends) {
            MpiError lost =
                    Communicators.survive(() -> comm.rank().pointToPoint().await(send));
            failure = failure != null ? failure : lost;
        }
        if (failure != null) {
            throw failure;
        }
    }
}
