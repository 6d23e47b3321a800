package org.braidmpi.collectives;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.CounterStart;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.KnownFailures;
import org.braidmpi.bml.progress.Poller;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.algorithm.Family;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.call.HostMap;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Workspace;
import org.braidmpi.collectives.shm.Lane;
import org.braidmpi.collectives.shm.Remainder;
import org.braidmpi.collectives.shm.SharedCollectiveSegment;
import org.braidmpi.collectives.shm.SharedCollectiveSettings;
import org.braidmpi.collectives.shm.SharedCollectives;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.pml.Pml;
import org.braidmpi.rte.bootstrap.Peers;
import org.jspecify.annotations.Nullable;

/** The collectives of one rank. Use it inside the rank's lock. */
public final class Collectives {
    /** More idle collectives than this go to the collector. */
    private static final int MOST_IDLE = 1024;

    private final Pml pml;
    private final Bml bml;
    private final KnownFailures failures;
    private final AlgorithmTable table;
    private final Workspace workspace;
    private final ArrayDeque<Collective> idle = new ArrayDeque<>();
    private final ArrayDeque<Collective> ready = new ArrayDeque<>();
    private final List<Lane> busyLanes = new ArrayList<>();
    private final RecentCalls history = new RecentCalls();
    private final Set<Collective> uncompleted = new LinkedHashSet<>();
    private final Poller driver = new Driver();
    private final List<CollectiveState> withSharedSegments = new ArrayList<>();
    private final int mostSharedSegmentRanks;
    private final int callsBeforeSharedSegment;
    private final long firstCall;
    /** A bit for each kind that shared segments offer and that has no algorithm forced on it. */
    private final int sharedSegmentKinds;

    private @Nullable SharedSegmentSetUp sharedSegmentSetUp;
    private @Nullable Listener listener;
    private boolean driving;

    /** Hears of each call before it runs. */
    public interface Listener {
        void onCall(Call call, long context, long tag);
    }

    public Collectives(Pml pml, Bml bml) {
        this.pml = pml;
        this.bml = bml;
        this.failures = bml.progress().failures();
        this.table = new AlgorithmTable(bml.settings());
        this.workspace = new Workspace(bml.blocks(), new Reducer());
        this.mostSharedSegmentRanks = bml.settings().get(SharedCollectiveSettings.MOST_RANKS);
        this.callsBeforeSharedSegment = bml.settings().get(SharedCollectiveSettings.AFTER_CALLS);
        this.firstCall = CounterStart.below(SharedCollectiveSegment.CALLS_IN_A_LIFE, bml.settings());
        int kinds = 0;
        for (CollectiveKind kind : CollectiveKind.values()) {
            kinds |= SharedCollectives.offers(kind) && !table.isForced(Family.of(kind)) ? 1 << kind.ordinal() : 0;
        }
        this.sharedSegmentKinds = kinds;
    }

    /**
     * The state for a communicator. It talks to nobody.
     *
     * @param context one that nothing else uses
     * @param remoteSize 0 unless it is an intercommunicator
     */
    public CollectiveState open(long context, int rank, int size, int remoteSize, CollectiveState.Members members) {
        Peers peers = bml.peers();
        int[] nodes = new int[size];
        boolean oneHost = true;
        for (int member = 0; member < size; member++) {
            nodes[member] = peers.node(members.peer(member));
            oneHost &= nodes[member] == nodes[0];
        }
        CollectiveState scope = new CollectiveState(
                context, members, new Teams(rank, size, remoteSize, oneHost ? null : new HostMap(nodes)), firstCall);
        int near = oneHost || scope.teams().hasLevels()
                ? scope.teams().onThisHost().size()
                : 1;
        if (remoteSize == 0 && near > 1 && near <= mostSharedSegmentRanks && !pml.isObserved()) {
            scope.sharedSegmentDue = callsBeforeSharedSegment;
        }
        return scope;
    }

    /**
     * The communicator has been freed. Collectives in flight on it go on.
     *
     * @throws MpiError if it turns out that the ranks made different calls
     */
    public void close(CollectiveState scope) {
        SharedCollectives shared = scope.shared;
        scope.shared = null;
        scope.sharedSegmentDue = Long.MAX_VALUE;
        if (shared != null) {
            withSharedSegments.remove(scope);
            shared.sharedSegment().leave(failureOf(scope) == null);
        }
    }

    /** Why no collective can succeed on the communicator any more, or null. */
    @Nullable
    MpiError failureOf(CollectiveState scope) {
        return failures.ofContext(scope.context());
    }

    /** Some contexts have just failed. Collectives by messages end with those; this ends the ones in lanes. */
    public void sweepFailedContexts() {
        for (Lane lane : List.copyOf(busyLanes)) {
            for (Lane.User user : lane.users()) {
                if (user instanceof Collective collective) {
                    failures.check(collective);
                }
            }
        }
    }

    /** A blocking call throws. Any other gets a request, which fails when it is started. */
    private Collective refuse(Collective collective, CallForm form) {
        if (form == CallForm.BLOCKING) {
            bml.progress().poll();
            end(collective, failureOf(collective.scope()));
        }
        collective.planNothing(form);
        return form == CallForm.NONBLOCKING ? collective.start() : collective;
    }

    public void setListener(Listener newListener) {
        listener = newListener;
    }

    public RecentCalls history() {
        return history;
    }

    /** At Finalize: {@linkplain #close closes} what is still open. */
    public void finish() {
        while (!withSharedSegments.isEmpty()) {
            close(withSharedSegments.get(withSharedSegments.size() - 1));
        }
    }

    /** Begins a call. Fill in its {@link Collective#call() arguments} and {@link #run} it, or just drop it. */
    public Collective prepare(CollectiveState scope, CollectiveKind kind) {
        Collective collective = idle.pollLast();
        if (collective == null) {
            collective = new Collective(this, pml, bml, workspace, scope);
        }
        collective.prepare(scope, kind);
        return collective;
    }

    /** Runs a blocking call, starts a nonblocking one, or plans a persistent one. Only the last two leave a request. */
    public Collective run(Collective collective, CallForm form) {
        Call call = collective.call();
        if (bml.progress().lock().isShared()) {
            Confinement.refuse("sendbuf", call.send().buffer());
            Confinement.refuse("recvbuf", call.receive().buffer());
        }
        CollectiveState scope = collective.scope();
        if (failureOf(scope) != null) {
            return refuse(collective, form);
        }
        boolean onSharedSegment = admit(collective, form);
        if (form == CallForm.BLOCKING) {
            call.separateBuffers(bml.blocks());
        }
        SharedCollectives shared = scope.shared;
        long number = scope.nextNumber() - 1;
        boolean oneHost = scope.teams().isOneHost();
        if (onSharedSegment && shared != null && oneHost && shared.serves(call, table)) {
            Remainder remainder = shared.run(call, table);
            if (remainder == null) {
                end(collective, call.lateError());
            } else {
                collective.plan(remainder, number, scope.latestTag());
                end(collective, collective.runToEnd());
            }
        } else if (onSharedSegment && shared != null && !oneHost && isForSharedSegment(CollectiveKind.REDUCE)) {
            runWithHostStages(collective, shared, number);
        } else if (form == CallForm.BLOCKING) {
            runWithMessages(collective, number, scope.latestTag());
        } else {
            Lane lane =
                    shared != null && oneHost && isForSharedSegment(call.kind()) ? shared.laneFor(call, form) : null;
            if (lane != null) {
                collective.plan(lane, form, number, scope.latestTag());
            } else {
                collective.plan(table, null, form, number, scope.latestTag());
            }
            if (form == CallForm.NONBLOCKING) {
                if (pml.isObserved()) {
                    uncompleted.add(collective);
                }
                collective.start();
            }
        }
        return collective;
    }

    /**
     * As {@link #run} for a blocking allReduce of one number, without a {@link Call}. Returns false if it needs one.
     */
    public boolean tryAllReduceOne(
            CollectiveState scope,
            @Nullable Object in,
            long inOffset,
            @Nullable Object out,
            long outOffset,
            Reduction reduction) {
        SharedCollectives shared = scope.shared;
        long number = scope.nextNumber();
        if (shared == null
                || listener != null
                || failureOf(scope) != null
                || !scope.teams().isOneHost()
                || !isForSharedSegment(CollectiveKind.ALL_REDUCE)
                || number % SharedCollectiveSegment.CALLS_IN_A_LIFE == 0
                || !shared.oneNumber().suits(in, inOffset, out, outOffset, reduction)) {
            return false;
        }
        long tag = CollectiveTag.of(number, CollectiveKind.ALL_REDUCE, CallForm.BLOCKING, 0);
        history.add(scope.contextOf(number), tag);
        scope.admit(tag);
        shared.oneNumber().allReduce(in, inOffset, out, outOffset, reduction);
        return true;
    }

    /** A nonblocking call's place in its communicator's order. */
    public record Turn(long number, long tag) {}

    /** Takes the next place for a call whose buffers are not known yet, since they depend on an earlier one. */
    public Turn reserve(CollectiveState scope, CollectiveKind kind, int root) {
        Collective empty = prepare(scope, kind);
        empty.call().setRoot(root, false);
        if (failureOf(scope) == null) {
            admit(empty, CallForm.NONBLOCKING);
        }
        empty.release();
        return new Turn(scope.nextNumber() - 1, scope.latestTag());
    }

    /** Starts a prepared call in the place that was reserved for it. */
    public Collective start(Collective collective, Turn turn) {
        collective.plan(table, null, CallForm.NONBLOCKING, turn.number(), turn.tag());
        return collective.start();
    }

    private boolean isForSharedSegment(CollectiveKind kind) {
        return (sharedSegmentKinds >>> kind.ordinal() & 1) != 0;
    }

    /** This rank cannot make a call that the others may complete without it. Keeps it in step with them. */
    public void skip(Collective collective, CallForm form) {
        if (failureOf(collective.scope()) != null) {
            return;
        }
        admit(collective, form);
        history.markLatestSkipped();
        SharedCollectives shared = collective.scope().shared;
        if (shared != null) {
            shared.sharedSegment().end();
        }
    }

    /** Gives the call its place in the communicator's order, and returns whether it is one for a shared segment. */
    private boolean admit(Collective collective, CallForm form) {
        CollectiveState scope = collective.scope();
        CollectiveKind kind = collective.call().kind();
        long tag = scope.nextTag(collective.call(), form);
        long context = scope.contextOf(scope.nextNumber());
        history.add(context, tag);
        if (listener != null) {
            listener.onCall(collective.call(), context, tag);
        }
        if (scope.nextNumber() % SharedCollectiveSegment.CALLS_IN_A_LIFE == 0 && scope.shared != null) {
            close(scope);
            scope.sharedSegmentDue = 0;
        }
        boolean onSharedSegment = form == CallForm.BLOCKING && isForSharedSegment(kind);
        if (onSharedSegment && scope.shared == null && scope.isSharedSegmentDue(kind)) {
            setUpSharedSegment(scope, tag);
        }
        scope.admit(tag);
        return onSharedSegment;
    }

    private void setUpSharedSegment(CollectiveState scope, long tag) {
        if (sharedSegmentSetUp == null) {
            sharedSegmentSetUp = new SharedSegmentSetUp(this, bml, workspace.reducer());
        }
        sharedSegmentSetUp.attempt(scope, tag);
        if (scope.shared != null) {
            withSharedSegments.add(scope);
        }
    }

    private void runWithHostStages(Collective collective, SharedCollectives shared, long number) {
        collective.plan(
                table, shared, CallForm.BLOCKING, number, collective.scope().latestTag());
        try {
            end(collective, collective.runToEnd());
        } finally {
            shared.sharedSegment().endStages();
        }
    }

    AlgorithmTable table() {
        return table;
    }

    void runWithMessages(Collective collective, long number, long tag) {
        collective.plan(table, null, CallForm.BLOCKING, number, tag);
        end(collective, collective.runToEnd());
    }

    private static void end(Collective collective, @Nullable RuntimeException failure) {
        collective.release();
        if (failure != null) {
            throw failure;
        }
    }

    /** Under {@code --check}: the nonblocking collectives that the program has not yet seen complete. */
    public Set<Collective> uncompleted() {
        return uncompleted;
    }

    void takeBack(Collective collective) {
        if (!uncompleted.isEmpty()) {
            uncompleted.remove(collective);
        }
        if (idle.size() < MOST_IDLE) {
            idle.addLast(collective);
        }
    }

    void queue(Collective collective) {
        ready.addLast(collective);
        drive();
    }

    void startInLane(Collective collective, Lane lane) {
        if (!busyLanes.contains(lane)) {
            busyLanes.add(lane);
        }
        lane.add(collective);
        drive();
    }

    private void drive() {
        if (!driving) {
            driving = true;
            bml.progress().add(driver);
        }
    }

    /**
     * Moves on the nonblocking collectives whose round has ended, and those in lanes. Others that wait cost nothing.
     */
    private final class Driver implements Poller {
        @Override
        public int progress() {
            int turns = ready.size();
            for (int i = 0; i < turns; i++) {
                ready.removeFirst().advance();
            }
            // Backwards, since a collective that ends may start another.
            for (int i = busyLanes.size() - 1; i >= 0; i--) {
                Lane lane = busyLanes.get(i);
                turns += lane.advance() ? 1 : 0;
                if (lane.isIdle()) {
                    busyLanes.remove(i);
                }
            }
            if (ready.isEmpty() && busyLanes.isEmpty()) {
                driving = false;
                bml.progress().remove(this);
            }
            return turns;
        }
    }
}
