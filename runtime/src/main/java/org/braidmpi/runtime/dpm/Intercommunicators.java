package org.braidmpi.runtime.dpm;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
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
        boolean leads = local.ownRank() == localLeader;
        LeaderExchange leaders = new LeaderExchange(bridge, remoteLeader, tag);
        try {
            return finish(local, localLeader, head, members, leaders);
        } catch (MpiError e) {
            if (leads && e.errorClass().isSurvivable() && !isOfOneJob(local, members)) {
                leaders.breakOff();
            }
            throw e;
        }
    }

    private static boolean isOfOneJob(Communicator local, long[] remote) {
        return GroupCodec.isOfOwnJob(local.rank(), remote)
                && GroupCodec.isOfOwnJob(local.rank(), GroupCodec.encode(local.rank(), local.local()));
    }

    /** The leader tells its group what it has learned. */
    private Communicator finish(
            Communicator local, int localLeader, long[] head, long[] atLeader, LeaderExchange leaders) {
        Communicators.bcast(local, head, localLeader);
        if (head[1] == 0) {
            throw new MpiError(
                    ErrorClass.of((int) head[0]), "the call failed at the local leader, rank " + localLeader);
        }
        long[] members = Arrays.copyOf(atLeader, (int) head[1]);
        Communicators.bcast(local, members, localLeader);
        // Members of different jobs may never have heard of each other.
        Group remote = isOfOneJob(local, members)
                ? GroupCodec.decode(local.rank(), members)
                : dynamic.get().meet(local, localLeader, leaders).remote();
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

    /** The leaders' way to each other when processes of several jobs must be introduced. */
    private static final class LeaderExchange implements UnaryOperator<byte[]> {
        /** In place of a length: a death in the sender's group has ended the call there. */
        private static final long BROKEN_OFF = -1;

        private final @Nullable Communicator bridge;
        private final int other;
        private final int tag;
        private int left = ConnectAccept.EXCHANGES;

        LeaderExchange(@Nullable Communicator bridge, int other, int tag) {
            this.bridge = bridge;
            this.other = other;
            this.tag = tag;
        }

        @Override
        public byte[] apply(byte[] out) {
            Communicator side = Objects.requireNonNull(bridge).side();
            long[] length = new long[1];
            left--;
            exchange(side, new long[] {out.length}, length, other, tag);
            if (length[0] == BROKEN_OFF) {
                left = 0;
                throw new MpiError(ErrorClass.PROC_FAILED, "a member of the remote group has died");
            }
            byte[] in = new byte[(int) length[0]];
            side.rank()
                    .pointToPoint()
                    .sendReceive(
                            side, out, 0, out.length, Type.BYTE, other, tag, in, 0, in.length, Type.BYTE, other, tag)
                    .recycle();
            return in;
        }

        /** It is an exchange like the others, so that no message is left over for a later call with the same tag. */
        void breakOff() {
            if (left > 0) {
                Communicator side = Objects.requireNonNull(bridge).side();
                Communicators.survive(() -> exchange(side, new long[] {BROKEN_OFF}, new long[1], other, tag));
            }
        }
    }
}
