package org.braidmpi.runtime.dpm;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Groups;
import org.braidmpi.runtime.comm.PointToPoint;
import org.jspecify.annotations.Nullable;

/** Joins two groups into an intercommunicator. The call is collective and runs inside the rank's lock. */
public final class Intercommunicators {
    private final Supplier<DynamicProcesses> dynamic;

    /** {@code dynamic} is asked only if the groups hold processes of several jobs. */
    public Intercommunicators(Supplier<DynamicProcesses> dynamic) {
        this.dynamic = dynamic;
    }

    /** The two leaders meet over {@code bridge}, which the other ranks ignore. */
    public Communicator create(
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
                : dynamic.get()
                        .meet(
                                local,
                                localLeader,
                                out -> exchangeBytes(
                                        Objects.requireNonNull(bridge).side(), out, remoteLeader, tag))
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
}
