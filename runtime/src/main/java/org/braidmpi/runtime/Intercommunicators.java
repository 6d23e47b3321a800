package org.braidmpi.runtime;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.dynamic.Meeting;
import org.jspecify.annotations.Nullable;

/** Joins two groups into an intercommunicator, and merges one. The calls are collective and run inside the gate. */
public final class Intercommunicators {
    private Intercommunicators() {}

    /** The two leaders meet over {@code bridge}, which the other ranks ignore. */
    public static Communicator create(
            Communicator local, int localLeader, @Nullable Communicator bridge, int remoteLeader, int tag) {
        if (local.isInter()) {
            throw new MpiError(ErrorClass.COMM, "localComm is an intercommunicator, but must have one group");
        }
        local.peer("localLeader", localLeader);
        // The context and the length of the remote group's description; or the leader's error class and 0.
        long[] head = new long[2];
        long[] members = {};
        if (local.ownRank() == localLeader) {
            try {
                members = meet(
                        local,
                        Arguments.given(ErrorClass.COMM, "the peer communicator", bridge),
                        remoteLeader,
                        tag,
                        head);
            } catch (JobFailed e) {
                throw e;
            } catch (MpiError e) {
                if (local.errorMode() == ErrorMode.RETURN) {
                    Communicators.bcast(local, new long[] {e.errorClass().code(), 0}, localLeader);
                }
                throw e;
            }
        }
        Communicators.bcast(local, head, localLeader);
        if (head[1] == 0) {
            throw new MpiError(
                    ErrorClass.of((int) head[0]), "the call failed at the local leader, rank " + localLeader);
        }
        members = Arrays.copyOf(members, (int) head[1]);
        Communicators.bcast(local, members, localLeader);
        // Members of different jobs may never have heard of each other.
        Group remote = GroupCodec.isOfOwnJob(local.rank(), members)
                        && GroupCodec.isOfOwnJob(local.rank(), GroupCodec.encode(local.rank(), local.local()))
                ? GroupCodec.decode(local.rank(), members)
                : new Meeting(
                                local,
                                localLeader,
                                out -> exchangeBytes(
                                        Objects.requireNonNull(bridge).side(), out, remoteLeader, tag))
                        .hold()
                        .remote();
        if (Groups.intersection(local.local(), remote).size() > 0) {
            throw new MpiError(ErrorClass.COMM, "the local and the remote group have ranks in common");
        }
        return local.child(head[0], local.local(), remote);
    }

    private static long[] meet(Communicator local, Communicator bridge, int remoteLeader, int tag, long[] head) {
        PointToPoint.checkSendTag(tag);
        int peer = bridge.peer("remoteLeader", remoteLeader);
        if (local.local().contains(peer)) {
            throw new MpiError(ErrorClass.RANK, "remoteLeader is " + remoteLeader + ", which is in the local group");
        }
        long[] own = GroupCodec.encode(local.rank(), local.local());
        long context = local.rank().newContext();
        exchange(bridge.side(), new long[] {context, own.length}, head, remoteLeader, tag);
        head[0] = Math.min(head[0], context);
        long[] theirs = new long[(int) head[1]];
        exchange(bridge.side(), own, theirs, remoteLeader, tag);
        return theirs;
    }

    private static void exchange(Communicator comm, long[] out, long[] in, int other, int tag) {
        comm.rank()
                .pointToPoint()
                .sendReceive(comm, out, 0, out.length, Type.LONG, other, tag, in, 0, in.length, Type.LONG, other, tag)
                .recycle();
    }

    private static byte[] exchangeBytes(Communicator comm, byte[] out, int other, int tag) {
        long[] length = new long[1];
        exchange(comm, new long[] {out.length}, length, other, tag);
        byte[] in = new byte[(int) length[0]];
        comm.rank()
                .pointToPoint()
                .sendReceive(comm, out, 0, out.length, Type.BYTE, other, tag, in, 0, in.length, Type.BYTE, other, tag)
                .recycle();
        return in;
    }

    /** One group of both, with the one that says {@code high} last. */
    public static Communicator merge(Communicator inter, boolean high) {
        Communicator everyone = inter.everyone();
        long[] all =
                Communicators.allGather(everyone, high ? 1 : 0, inter.rank().newContext());
        long ours = all[2 * everyone.local().rankOf(inter.local().peer(0))];
        long theirs = all[2 * everyone.local().rankOf(inter.remote().peer(0))];
        Group merged = ours == theirs
                ? everyone.local()
                : ours < theirs
                        ? Groups.union(inter.local(), inter.remote())
                        : Groups.union(inter.remote(), inter.local());
        return inter.child(all[1], merged, merged);
    }

    /** Both groups, in an order on which both sides agree. */
    static Group bothGroups(Communicator inter) {
        Peers peers = inter.rank().bml().peers();
        int ours = inter.local().peer(0);
        int theirs = inter.remote().peer(0);
        boolean first = peers.job(ours) == peers.job(theirs)
                ? peers.rank(ours) < peers.rank(theirs)
                : peers.job(ours) < peers.job(theirs);
        return first ? Groups.union(inter.local(), inter.remote()) : Groups.union(inter.remote(), inter.local());
    }
}
