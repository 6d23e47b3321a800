package org.braidmpi.runtime.comm;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.rte.bootstrap.Peers;
import org.jspecify.annotations.Nullable;

/**
 * Makes communicators from others. Each call is collective and runs inside the rank's lock; a rank that is left out
 * gets null. One member makes the new context id and tells the rest.
 */
public final class Communicators {
    /** No communicator's context is odd. */
    private static final long NO_CONTEXT = 1;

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

    /**
     * The ranks of one colour, ordered by key and then by rank. Of an intercommunicator, those of both groups; a colour
     * that the other group lacks gets none.
     */
    public static @Nullable Communicator split(Communicator parent, int color, int key) {
        Communicator everyone = parent.everyone();
        // A rank with a bad colour takes part as one with none, so that the others do not wait for ever.
        long[] all = allGather(
                everyone,
                (long) color << Integer.SIZE | Integer.toUnsignedLong(key),
                parent.rank().newContext());
        if (color == Group.UNDEFINED) {
            return null;
        }
        if (color < 0) {
            throw new MpiError(ErrorClass.ARG, "color is " + color + ", but must be 0 or more, or UNDEFINED");
        }
        int first = 0;
        while (all[2 * first] >> Integer.SIZE != color) {
            first++;
        }
        Group local = ofColor(parent.local(), everyone.local(), all, color);
        Group remote = parent.isInter() ? ofColor(parent.remote(), everyone.local(), all, color) : local;
        return remote.size() == 0 ? null : parent.child(all[2 * first + 1], local, remote);
    }

    /** {@code all} has each of everyone's colour and key, and then a context. */
    @SuppressWarnings("ReferenceEquality")
    private static Group ofColor(Group group, Group everyone, long[] all, int color) {
        long[] order = new long[group.size()];
        int count = 0;
        for (int rank = 0; rank < order.length; rank++) {
            long chosen = all[2 * (group == everyone ? rank : everyone.rankOf(group.peer(rank)))];
            if (chosen >> Integer.SIZE == color) {
                order[count++] = chosen << Integer.SIZE | rank;
            }
        }
        Arrays.sort(order, 0, count);
        int[] peers = new int[count];
        Arrays.setAll(peers, i -> group.peer((int) order[i]));
        return Group.of(peers);
    }

    /** The ranks that can share memory with this one. */
    public static @Nullable Communicator splitByHost(Communicator parent, int key) {
        Peers peers = parent.rank().peers();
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
        MpiError failure = null;
        if (own > 0) {
            int source = parent.local().rankOf(group.peer(own - Integer.highestOneBit(own)));
            failure = survive(() -> messages.receive(side, context, 0, 1, Type.LONG, source, tag)
                    .recycle());
        }
        // Those below must hear of a death above, though their own sender is alive.
        context[0] = failure == null ? context[0] : NO_CONTEXT;
        for (int step = Math.max(1, 2 * Integer.highestOneBit(own)); own + step < group.size(); step *= 2) {
            int dest = parent.local().rankOf(group.peer(own + step));
            MpiError ofSend = survive(() -> messages.send(side, context, 0, 1, Type.LONG, dest, tag));
            failure = failure != null ? failure : ofSend;
        }
        if (failure != null || context[0] == NO_CONTEXT) {
            throw failure != null ? failure : new MpiError(ErrorClass.PROC_FAILED, "a member of the group has died");
        }
        return parent.child(context[0], group, group);
    }

    /** Returns the error of a death or a revocation, and throws any other. */
    public static @Nullable MpiError survive(Runnable call) {
        try {
            call.run();
            return null;
        } catch (MpiError e) {
            if (!e.errorClass().isSurvivable()) {
                throw e;
            }
            return e;
        }
    }

    /** Both groups of an intercommunicator as one, with the one that says {@code high} last. */
    public static Communicator merge(Communicator inter, boolean high) {
        Communicator everyone = inter.everyone();
        long[] all = allGather(everyone, high ? 1 : 0, inter.rank().newContext());
        long ours = all[2 * everyone.local().rankOf(inter.local().peer(0))];
        long theirs = all[2 * everyone.local().rankOf(inter.remote().peer(0))];
        Group merged = ours == theirs
                ? everyone.local()
                : ours < theirs
                        ? Groups.union(inter.local(), inter.remote())
                        : Groups.union(inter.remote(), inter.local());
        return inter.child(all[1], merged, merged);
    }

    @SuppressWarnings("ReferenceEquality")
    public static CompareResult compare(Communicator one, Communicator other) {
        if (one == other) {
            return CompareResult.IDENTICAL;
        }
        if (one.isInter() != other.isInter()) {
            return CompareResult.UNEQUAL;
        }
        return Collections.max(List.of(
                CompareResult.CONGRUENT,
                Groups.compare(one.local(), other.local()),
                Groups.compare(one.remote(), other.remote())));
    }

    /** Every rank's values, in rank order. */
    public static long[] allGather(Communicator comm, long... own) {
        long[] all = new long[own.length * comm.remote().size()];
        comm.rank()
                .collectives()
                .sending(own, 0, own.length, Type.LONG)
                .receiving(all, 0, own.length, Type.LONG)
                .run(CollectiveKind.ALL_GATHER, CallForm.BLOCKING, comm, 0);
        return all;
    }

    /** Every rank's bytes, of any length, in rank order. */
    public static byte[][] allGatherBytes(Communicator comm, byte[] own) {
        return gatherBytes(comm, CollectiveKind.ALL_GATHER, CollectiveKind.ALL_GATHERV, own, 0);
    }

    /** As {@link #allGatherBytes} at the root; the other ranks get none. */
    public static byte[][] gatherBytes(Communicator comm, byte[] own, int root) {
        return gatherBytes(comm, CollectiveKind.GATHER, CollectiveKind.GATHERV, own, root);
    }

    private static byte[][] gatherBytes(
            Communicator comm, CollectiveKind ofLengths, CollectiveKind ofBytes, byte[] own, int root) {
        CollectiveCalls calls = comm.rank().collectives();
        int[] lengths = new int
                [!ofBytes.hasRoot() || comm.ownRank() == root ? comm.local().size() : 0];
        calls.sending(new int[] {own.length}, 0, 1, Type.INT)
                .receiving(lengths, 0, 1, Type.INT)
                .run(ofLengths, CallForm.BLOCKING, comm, root);
        int[] starts = Arguments.starts(lengths);
        byte[] all = new byte[Arrays.stream(lengths).sum()];
        calls.sending(own, 0, own.length, Type.BYTE)
                .receiving(all, 0, lengths, starts, Type.BYTE)
                .run(ofBytes, CallForm.BLOCKING, comm, root);
        byte[][] parts = new byte[lengths.length][];
        Arrays.setAll(parts, rank -> Arrays.copyOfRange(all, starts[rank], starts[rank] + lengths[rank]));
        return parts;
    }

    public static void bcast(Communicator comm, long[] values, int root) {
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
