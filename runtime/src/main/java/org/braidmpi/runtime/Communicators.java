package org.braidmpi.runtime;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * Makes communicators from others. Each call is collective and runs inside the gate; a rank that is left out gets null.
 * One member makes the new context id and tells the rest.
 */
public final class Communicators {
    private Communicators() {}

    /** The same members in a new context, with the parent's error handler but nothing else of it. */
    public static Communicator sibling(Communicator parent) {
        long[] context = {parent.rank().newContext()};
        bcast(parent.everyone(), context, 0);
        return parent.child(context[0], parent.local(), parent.remote());
    }

    /** MPI's dup: a sibling with the attributes, the topology and the hints. */
    public static Communicator duplicate(Communicator parent) {
        Communicator copy = sibling(parent);
        copy.inherit(parent);
        return copy;
    }

    /** The ranks of one colour, ordered by key and then by rank. */
    public static @Nullable Communicator split(Communicator parent, int color, int key) {
        // A rank with a bad colour takes part as one with none, so that the others do not wait for ever.
        long[] all = allGather(
                parent,
                (long) color << Integer.SIZE | Integer.toUnsignedLong(key),
                parent.rank().newContext());
        if (color == Group.UNDEFINED) {
            return null;
        }
        if (color < 0) {
            throw new MpiError(ErrorClass.ARG, "color is " + color + ", but must be 0 or more, or UNDEFINED");
        }
        long[] order = new long[all.length / 2];
        int count = 0;
        for (int rank = 0; rank < order.length; rank++) {
            if (all[2 * rank] >> Integer.SIZE == color) {
                order[count++] = all[2 * rank] << Integer.SIZE | rank;
            }
        }
        Arrays.sort(order, 0, count);
        int[] peers = new int[count];
        Arrays.setAll(peers, i -> parent.local().peer((int) order[i]));
        Group group = Group.of(peers);
        return parent.child(all[2 * (int) order[0] + 1], group, group);
    }

    /** The ranks that can share memory with this one. */
    public static @Nullable Communicator splitByHost(Communicator parent, int key) {
        Peers peers = parent.rank().bml().peers();
        int lowest = 0;
        while (!peers.sameHost(parent.local().peer(lowest))) {
            lowest++;
        }
        return split(parent, lowest, key);
    }

    /** All ranks of the parent call it. They may pass different groups if those are disjoint. */
    public static @Nullable Communicator create(Communicator parent, Group group) {
        long[] contexts = allGather(parent, parent.rank().newContext());
        requireWithin(parent, group);
        return group.contains(parent.local().peer(parent.ownRank()))
                ? parent.child(contexts[parent.local().rankOf(group.peer(0))], group, group)
                : null;
    }

    /** Only the group's members need call it. The context goes down a binomial tree. */
    public static @Nullable Communicator createGroup(Communicator parent, Group group, int tag) {
        PointToPoint.checkSendTag(tag);
        requireWithin(parent, group);
        int own = group.rankOf(parent.local().peer(parent.ownRank()));
        if (own == Group.UNDEFINED) {
            return null;
        }
        PointToPoint messages = parent.rank().pointToPoint();
        Communicator side = parent.side();
        long[] context = {parent.rank().newContext()};
        if (own > 0) {
            int source = parent.local().rankOf(group.peer(own - Integer.highestOneBit(own)));
            messages.receive(side, context, 0, 1, Type.LONG, source, tag).recycle();
        }
        for (int step = Math.max(1, 2 * Integer.highestOneBit(own)); own + step < group.size(); step *= 2) {
            messages.send(
                    side,
                    SendMode.STANDARD,
                    context,
                    0,
                    1,
                    Type.LONG,
                    parent.local().rankOf(group.peer(own + step)),
                    tag);
        }
        return parent.child(context[0], group, group);
    }

    @SuppressWarnings("ReferenceEquality")
    public static Likeness compare(Communicator one, Communicator other) {
        if (one == other) {
            return Likeness.IDENTICAL;
        }
        if (one.isInter() != other.isInter()) {
            return Likeness.UNEQUAL;
        }
        return Collections.max(List.of(
                Likeness.CONGRUENT,
                Groups.compare(one.local(), other.local()),
                Groups.compare(one.remote(), other.remote())));
    }

    /** Every rank's values, in rank order. */
    public static long[] allGather(Communicator comm, long... own) {
        long[] all = new long[own.length * comm.remote().size()];
        comm.rank()
                .collectives()
                .allGather(CallForm.BLOCKING, comm, own, 0, own.length, Type.LONG, all, 0, own.length, Type.LONG);
        return all;
    }

    static void bcast(Communicator comm, long[] values, int root) {
        comm.rank().collectives().bcast(CallForm.BLOCKING, comm, values, 0, values.length, Type.LONG, root);
    }

    private static void requireWithin(Communicator parent, Group group) {
        for (int rank = 0; rank < group.size(); rank++) {
            if (!parent.local().contains(group.peer(rank))) {
                throw new MpiError(ErrorClass.GROUP, "rank " + rank + " of group is not in " + parent);
            }
        }
    }
}
