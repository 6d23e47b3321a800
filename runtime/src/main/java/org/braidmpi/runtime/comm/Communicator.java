package org.braidmpi.runtime.comm;

import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.KnownFailures;
import org.braidmpi.collectives.CollectiveState;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.rte.bootstrap.Peers;
import org.jspecify.annotations.Nullable;

/** A context in which a group of ranks talks among itself, or with a second group. */
public final class Communicator implements ErrorScope {
    public static final int ANY_SOURCE = -1;
    public static final int ANY_TAG = -1;
    public static final int PROC_NULL = -2;

    /** What is added to the context for the library's own messages; 1 is for collectives. */
    public static final int SIDE_CONTEXT = 2;

    private final Rank rank;
    private final long context;
    private final Group local;
    private final Group remote;
    private final int ownRank;
    private @Nullable CollectiveState collectiveScope;
    private @Nullable Communicator everyone;
    private @Nullable Attributes attributes;
    private @Nullable Topology topology;
    private Map<String, String> hints = Map.of();

    private @Nullable Communicator unfinishedChild;
    private int acknowledgedDeaths;
    private boolean failsWhole;
    private volatile String name;
    private volatile ErrorMode errorMode = ErrorMode.FATAL;

    /** For an intracommunicator, {@code remote} is the very object {@code local}. */
    public Communicator(Rank rank, long context, Group local, Group remote, String name) {
        this.rank = rank;
        this.context = context;
        this.local = local;
        this.remote = remote;
        this.name = name;
        ownRank = local.rankOf(rank.layout().rank());
        // The library's own communicators, in the contexts between, live no longer than the one that they serve.
        if (context % Rank.CONTEXT_STEP == 0) {
            rank.communicatorTable().add(this);
            for (RankPart part : rank.parts()) {
                part.onCreated(this);
            }
        }
    }

    @Override
    public Rank rank() {
        return rank;
    }

    public long context() {
        return context;
    }

    public Group local() {
        return local;
    }

    /** The group that a send's destination and a receive's source are ranks of. */
    public Group remote() {
        return remote;
    }

    /** This rank's number in the local group. */
    public int ownRank() {
        return ownRank;
    }

    /** The state of this communicator's collectives, made on first use. Call it inside the rank's lock. */
    public CollectiveState collectiveScope() {
        CollectiveState scope = collectiveScope;
        return scope != null ? scope : openCollectives();
    }

    boolean hasCollectivesIn(long messageContext) {
        return collectiveScope != null && collectiveScope.numberOf(messageContext, 0) >= 0;
    }

    private void release() {
        rank.communicatorTable().remove(this);
        if (collectiveScope != null) {
            rank.collectiveEngine().close(collectiveScope);
        }
        for (RankPart part : rank.parts()) {
            part.onFreed(this);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private CollectiveState openCollectives() {
        CollectiveState.Members members = new CollectiveState.Members() {
            @Override
            public int peer(int member) {
                return member < local.size() ? local.peer(member) : remote.peer(member - local.size());
            }
        };
        int remoteSize = remote == local ? 0 : remote.size();
        collectiveScope = rank.collectiveEngine().open(context + 1, ownRank, local.size(), remoteSize, members);
        return collectiveScope;
    }

    /** Makes a communicator that starts with this one's error handler. */
    public Communicator child(long newContext, Group newLocal, Group newRemote) {
        Communicator child = new Communicator(rank, newContext, newLocal, newRemote, "");
        child.errorMode = errorMode;
        return child;
    }

    /** Takes over what a dup keeps. */
    void inherit(Communicator original) {
        topology = original.topology;
        hints = original.hints;
        if (original.attributes != null) {
            attributes().copyFrom(original.attributes);
        }
    }

    /** MPI's free. It waits for nobody, and what is in flight goes on. */
    public void free() {
        release();
        if (everyone != null) {
            everyone.release();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isInter() {
        return remote != local;
    }

    /** The same ranks, for point-to-point messages that no user's receive can match. */
    public Communicator side() {
        return child(context + SIDE_CONTEXT, local, remote);
    }

    /** For the library's collectives over all members: this, or one group made of an intercommunicator's two. */
    public Communicator everyone() {
        if (isInter() && everyone == null) {
            Peers peers = rank.peers();
            int ours = local.peer(0);
            int theirs = remote.peer(0);
            // An order on which both sides agree.
            boolean first = peers.job(ours) == peers.job(theirs)
                    ? peers.rank(ours) < peers.rank(theirs)
                    : peers.job(ours) < peers.job(theirs);
            Group both = first ? Groups.union(local, remote) : Groups.union(remote, local);
            everyone = child(context + SIDE_CONTEXT, both, both);
        }
        return everyone == null ? this : everyone;
    }

    /** The error of every call but those of recovery, if it has been revoked. Call these inside the rank's lock. */
    public @Nullable MpiError failure() {
        return rank.progress().failures().ofContext(context);
    }

    public boolean isRevoked() {
        MpiError failure = failure();
        return failure != null && failure.errorClass() == ErrorClass.REVOKED;
    }

    /** From now on its collectives fail; and if {@code whole}, its messages too. */
    public void fail(MpiError cause, boolean whole) {
        KnownFailures failures = rank.progress().failures();
        for (int purpose = 0; purpose < Rank.CONTEXT_STEP; purpose++) {
            if (whole || purpose % 2 == 1) {
                failures.addContext(context + purpose, cause);
            }
        }
        for (Communicator comm : everyone == null ? List.of(this) : List.of(this, everyone)) {
            if (comm.collectiveScope != null) {
                comm.collectiveScope.contextsInUse().forEach(lap -> failures.addContext(lap, cause));
            }
        }
    }

    /** How many of the members' deaths the program has acknowledged. */
    public int acknowledgedDeaths() {
        return acknowledgedDeaths;
    }

    public void setAcknowledgedDeaths(int count) {
        acknowledgedDeaths = count;
    }

    /** Whether the death of any member fails even the messages between two others. */
    public boolean failsWhole() {
        return failsWhole;
    }

    public void setFailsWhole() {
        failsWhole = true;
    }

    /** That of a window or a file which is being made from this one, and so must be revoked with it. */
    public @Nullable Communicator unfinishedChild() {
        return unfinishedChild;
    }

    public void setUnfinishedChild(@Nullable Communicator child) {
        unfinishedChild = child;
    }

    public Attributes attributes() {
        if (attributes == null) {
            attributes = new Attributes(Keyvals.Kind.COMMUNICATOR);
        }
        return attributes;
    }

    public @Nullable Topology topology() {
        return topology;
    }

    public void setTopology(Topology newTopology) {
        topology = newTopology;
    }

    /** Null without a topology. */
    public @Nullable Neighbors neighbors() {
        return topology == null ? null : topology.neighbors();
    }

    public Map<String, String> hints() {
        return hints;
    }

    /** The map must not change afterwards. */
    public void setHints(Map<String, String> newHints) {
        hints = newHints;
    }

    public String name() {
        return name;
    }

    public void setName(String newName) {
        name = newName;
    }

    @Override
    public ErrorMode errorMode() {
        return errorMode;
    }

    public void setErrorMode(ErrorMode mode) {
        errorMode = mode;
    }

    /** The peer behind an argument that names a rank of the remote group. */
    public int peer(String argument, int value) {
        if (value < 0 || value >= remote.size()) {
            throw noSuchRank(ErrorClass.RANK, argument, value);
        }
        return remote.peer(value);
    }

    /** Checks the root of a collective on an intracommunicator, and returns whether it is this rank. */
    public boolean isRoot(int root) {
        if (root < 0 || root >= local.size()) {
            throw noSuchRank(ErrorClass.ROOT, "root", root);
        }
        return root == ownRank;
    }

    public MpiError noSuchRank(ErrorClass errorClass, String argument, int value) {
        return new MpiError(
                errorClass, argument + " is " + value + ", but " + this + " has ranks 0 to " + (remote.size() - 1));
    }

    /** For messages. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isWorld() {
        return this == rank.world();
    }

    @Override
    public String toString() {
        return name.isEmpty() ? "the communicator" : name;
    }
}
