package org.braidmpi.runtime.survival;

import java.util.BitSet;
import java.util.Objects;
import java.util.OptionalInt;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.KnownFailures;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.PendingCommunicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RankPart;
import org.braidmpi.runtime.survival.SurvivalMessages.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * What deaths and revocations do to a rank's communicators, with the meanings of ULFM. Its parts are made on first use,
 * since most jobs have neither. Use it inside the rank's lock.
 */
public final class Survival implements RankPart, FragmentHandler {
    private final Rank rank;
    private final Bml bml;
    private final KnownFailures failures;
    private @Nullable Parts parts;

    private record Parts(SurvivalMessages messages, Revocations revocations, Agreements agreements) {}

    public Survival(Rank rank, Bml bml) {
        this.rank = rank;
        this.bml = bml;
        failures = bml.progress().failures();
        bml.register(Protocol.SURVIVAL, this);
        if (outlivesDeaths()) {
            rank.communicatorTable().rememberFreed();
        }
    }

    private Parts made() {
        if (parts == null) {
            SurvivalMessages messages = new SurvivalMessages(bml);
            parts = new Parts(messages, new Revocations(rank, this, messages), new Agreements(rank, this, messages));
        }
        return parts;
    }

    public boolean outlivesDeaths() {
        return bml.deaths().areTolerated();
    }

    /** For a program that asks in a loop whether anything has failed. */
    public void catchUp() {
        bml.progress().pollOrYield();
    }

    public void revoke(Communicator comm) {
        made().revocations.revoke(comm);
    }

    /** The members of both groups that are known to be dead, in the order in which that became known. */
    public Group failed(Communicator comm) {
        return Group.of(bml.deaths().inOrder().stream()
                .mapToInt(Integer::intValue)
                .filter(peer -> comm.local().contains(peer) || comm.remote().contains(peer))
                .toArray());
    }

    /** Acknowledges the first of {@link #failed}, and returns how many are acknowledged now. */
    public int acknowledge(Communicator comm, int count) {
        if (count < 0) {
            throw new MpiError(ErrorClass.ARG, "count is " + count + ", but must not be negative");
        }
        Group failed = failed(comm);
        comm.setAcknowledgedDeaths(Math.max(comm.acknowledgedDeaths(), Math.min(count, failed.size())));
        updateWildcards(comm, failed);
        return comm.acknowledgedDeaths();
    }

    private void updateWildcards(Communicator comm, Group failed) {
        OptionalInt sender = failed.peers()
                .skip(comm.acknowledgedDeaths())
                .filter(comm.remote()::contains)
                .findFirst();
        failures.setWildcardFailure(
                comm.context(),
                sender.isEmpty()
                        ? null
                        : new MpiError(
                                ErrorClass.PROC_FAILED,
                                bml.deaths().errorFor(sender.getAsInt()).getMessage()
                                        + ", and could have been the sender; call ackFailed to wait for the others"));
    }

    public FlagAgreement agree(Communicator comm, @Nullable Object flagBuffer) {
        return new FlagAgreement(comm, this, made().agreements, flagBuffer);
    }

    /** The blocking form of {@link #agree}. */
    public void awaitAgreement(Communicator comm, int[] flag) {
        rank.pointToPoint().await(agree(comm, flag)).recycle();
    }

    public PendingCommunicator shrink(Communicator comm) {
        return new Shrinking(comm, made().agreements);
    }

    /** A barrier that every living member leaves, whoever dies. */
    public Operation meet(Communicator comm) {
        return made().agreements.start(comm, 0);
    }

    /**
     * Collective: the communicator of a new window or file. A message between two of its ranks is part of the work of
     * all, so any death fails it whole. It is the parent's {@link Communicator#unfinishedChild} until the caller is
     * done.
     */
    public Communicator beginChild(Communicator parent, String name) {
        Communicator child = Communicators.sibling(parent);
        child.setName(name);
        child.setFailsWhole();
        applyDeaths(child);
        parent.setUnfinishedChild(child);
        if (parent.isRevoked()) {
            revoke(child);
        }
        return child;
    }

    @Override
    public void onCreated(Communicator comm) {
        if (failures.any()) {
            applyDeaths(comm);
            if (comm.isRevoked()) {
                made().revocations.spread(comm);
            }
        }
    }

    @Override
    public void onFreed(Communicator comm) {
        if (parts != null) {
            parts.agreements.onFreed(comm.context());
        }
    }

    private void applyDeaths(Communicator comm) {
        Group failed = failures.any() ? failed(comm) : Group.EMPTY;
        if (failed.size() > 0) {
            comm.fail(bml.deaths().errorFor(failed.peer(0)), comm.failsWhole());
            updateWildcards(comm, failed);
        }
    }

    @Override
    public void onGone(int peer, MpiError cause, boolean died) {
        if (died) {
            rank.communicatorTable().allEvenIfFreed().forEach(this::applyDeaths);
            sweep();
        }
        if (parts != null) {
            parts.revocations.onGone(peer);
            parts.agreements.onGone(peer);
        }
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        Parts all = made();
        byte[] message = all.messages.take(peer, h0, data, offset, length);
        if (message == null) {
            return;
        }
        try {
            FieldReader in = new FieldReader(message);
            MessageType type = MessageType.values()[in.integer()];
            long context = in.longInteger();
            switch (type) {
                case REVOKE -> all.revocations.onRevoke(peer, context);
                case NOT_HERE -> all.revocations.onNotHere(peer, context);
                default -> all.agreements.onMessage(peer, type, context, in);
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw bml.brokenProtocol(peer, "a damaged message of an agreement or a revocation: " + e.getMessage());
        }
    }

    /** Ends what is under way in the contexts that have just failed. */
    void sweep() {
        rank.pml().sweepFailedContexts();
        rank.collectiveEngine().sweepFailedContexts();
    }

    /** The members that will never act again. */
    BitSet goneAmong(Group members) {
        BitSet gone = new BitSet();
        for (int member = 0; member < members.size() && failures.any(); member++) {
            gone.set(member, bml.deaths().isGone(members.peer(member)));
        }
        return gone;
    }

    MpiError lastDeathAmong(Group members, BitSet dead) {
        return Objects.requireNonNull(failures.ofPeer(members.peer(dead.length() - 1)));
    }

    BlockPool blocks() {
        return bml.blocks();
    }
}
