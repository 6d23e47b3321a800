package org.braidmpi.collectives;

import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Route;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.schedule.MessageCarrier;
import org.braidmpi.collectives.schedule.Schedule;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.collectives.schedule.Workspace;
import org.braidmpi.collectives.shm.HostStages;
import org.braidmpi.collectives.shm.Lane;
import org.braidmpi.collectives.shm.Remainder;
import org.braidmpi.collectives.shm.SharedCollectiveSegment;
import org.braidmpi.collectives.shm.SharedCollectives;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * One collective of one rank, from its arguments to its end: the request of a nonblocking or a persistent call, and
 * what a blocking one waits for. It runs a schedule, whose messages go through the PML, or else runs in a {@link Lane}.
 */
public final class Collective extends Operation implements Lane.User {
    private final Collectives owner;
    private final Pml pml;
    private final Bml bml;
    private final Call call;
    private final Schedule schedule = new Schedule();
    private final Transfers transfers = new Transfers();
    private final ScheduleRunner runner;
    private final Stall stall = new Stall();
    private final Cursor outgoing = new Cursor();
    private CollectiveState scope;
    private @Nullable Lane lane;
    private @Nullable HostStages hostStages;
    private CallForm form = CallForm.BLOCKING;
    private long number;
    private long context;
    private long tag;
    private int lastPeer = RecvRequest.ANY_PEER;
    /** It is advancing or queued to, so a transfer that ends need not queue it. */
    private boolean attended;

    Collective(Collectives owner, Pml pml, Bml bml, Workspace workspace, CollectiveState scope) {
        this.bml = bml;
        this.owner = owner;
        this.pml = pml;
        this.scope = scope;
        this.call = new Call(scope.teams());
        this.runner = new ScheduleRunner(workspace, schedule, call, transfers);
    }

    /** The arguments, to be filled in before {@link Collectives#run}. */
    @Override
    public Call call() {
        return call;
    }

    @Override
    public long collectiveTag() {
        return tag;
    }

    public CollectiveState scope() {
        return scope;
    }

    @Override
    public void tellNeeds(Needs needs) {
        if (lane != null) {
            needs.collective(scope.context(), number, tag, new int[] {scope.peer(lane.awaitedRank())});
            return;
        }
        IntStream peers = IntStream.concat(
                ownReceives().mapToInt(RecvRequest::peer), ownSends().mapToInt(SendRequest::peer));
        needs.collective(scope.context(), number, tag, peers.distinct().toArray());
    }

    private Stream<RecvRequest> ownReceives() {
        return pml.postedReceives().stream().filter(receive -> isOwn(receive.context(), receive.key()));
    }

    private Stream<SendRequest> ownSends() {
        return pml.unansweredSends().stream().filter(send -> isOwn(send.context(), send.key()));
    }

    /** It sends nothing more, so that no other rank can finish with data that this one never got. */
    @Override
    public void abort(MpiError cause) {
        if (lane != null) {
            if (lane.remove(this)) {
                onLaneDone(cause);
            }
            return;
        }
        runner.abort(cause);
        Stream.concat(ownReceives(), ownSends()).toList().forEach(transfer -> transfer.abort(cause));
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return lastPeer == RecvRequest.ANY_PEER ? null : bml.route(lastPeer);
    }

    /** Starts a persistent collective, which must not be in flight. */
    public Collective start() {
        MpiError failure = owner.failureOf(scope);
        if (failure != null) {
            begin();
            fail(failure);
            complete();
            return this;
        }
        call.separateBuffers(bml.blocks());
        rewind();
        begin();
        if (call.needsCallersThread()) {
            bml.progress().background().pauseDuring(this);
        }
        if (lane != null) {
            owner.startInLane(this, lane);
        } else {
            advance();
        }
        return this;
    }

    @Override
    public void onLaneDone(@Nullable MpiError error) {
        call.dropCopy();
        if (error != null) {
            fail(error);
        }
        complete();
    }

    @Override
    public void recycle() {
        if (form == CallForm.NONBLOCKING) {
            release();
        }
    }

    /** Hands a persistent collective back. */
    public void release() {
        if (lane != null) {
            lane.release();
            lane = null;
        }
        hostStages = null;
        call.clear();
        owner.takeBack(this);
    }

    void prepare(CollectiveState newScope, CollectiveKind kind) {
        scope = newScope;
        call.begin(newScope.teams(), kind);
    }

    /** With {@code onHost}, which only a blocking call may give, the steps within this host use its shared memory. */
    void plan(AlgorithmTable table, @Nullable SharedCollectives onHost, CallForm newForm, long newNumber, long newTag) {
        place(newForm, newNumber, newTag);
        if (onHost == null) {
            schedule.allowHostStages(0, -1);
        } else {
            hostStages = onHost.stages();
            schedule.allowHostStages(SharedCollectiveSegment.MOST_STAGES, onHost.longestStage(call));
        }
        table.build(schedule, call);
    }

    void plan(Remainder remainder, long newNumber, long newTag) {
        place(CallForm.BLOCKING, newNumber, newTag);
        remainder.write(schedule, call);
    }

    void plan(Lane newLane, CallForm newForm, long newNumber, long newTag) {
        place(newForm, newNumber, newTag);
        schedule.clear();
        lane = newLane;
        newLane.hold();
    }

    /** For a communicator that has failed. */
    void planNothing(CallForm newForm) {
        form = newForm;
    }

    private void place(CallForm newForm, long newNumber, long newTag) {
        number = newNumber;
        context = scope.contextOf(newNumber);
        form = newForm;
        tag = newTag;
    }

    /** Takes every step on the calling thread, and returns the error, if any. */
    @Nullable
    RuntimeException runToEnd() {
        rewind();
        while (!runner.advance()) {
            bml.progress().await(stall);
        }
        return runner.failure();
    }

    /** Takes the steps that need no waiting. */
    void advance() {
        attended = true;
        boolean done = runner.advance();
        attended = done;
        if (done) {
            call.dropCopy();
            RuntimeException failure = runner.failure();
            if (failure != null) {
                fail(
                        failure instanceof MpiError known
                                ? known
                                : new MpiError(ErrorClass.OP, "the user's operation threw " + failure, failure));
            }
            complete();
        }
    }

    private void rewind() {
        attended = true;
        lastPeer = RecvRequest.ANY_PEER;
        runner.start();
    }

    private boolean isOwn(long messageContext, long key) {
        return messageContext == context && (MatchKey.tag(key) & ~CollectiveTag.CROSSING) == tag;
    }

    private final class Transfers implements MessageCarrier, Listener {
        @Override
        public void send(int member, long place, long bytes) {
            int peer = scope.peer(member);
            long key = key(call.team().rank(), member);
            int taken = pml.trySend(peer, context, key, runner.bind(outgoing, place, bytes));
            outgoing.release();
            if (taken == Pml.SENT) {
                runner.sent();
                return;
            }
            SendRequest request = pml.newSend();
            runner.bind(request.data(), place, bytes);
            if (taken != Endpoint.REFUSED) {
                request.resume(peer, context, key, taken);
            } else {
                if (pml.isObserved()) {
                    request.setStamp(CallStamp.ofSender(call));
                }
                request.setReceiveIsDue();
                request.start(peer, context, key, false);
            }
            if (!request.isDone()) {
                lastPeer = peer;
            }
            request.whenDone(this);
        }

        @Override
        public void receive(int member, long place, long bytes) {
            RecvRequest request = pml.newReceive();
            runner.bind(request.data(), place, bytes);
            int size = call.team().size();
            lastPeer = scope.peer(member);
            request.start(lastPeer, context, key(member < size ? member : member - size, member));
            request.whenDone(this);
        }

        @Override
        public Call prepareStage(CollectiveKind kind, int root) {
            return Objects.requireNonNull(hostStages).prepare(kind, root);
        }

        @Override
        public long runStage(int stage) {
            return Objects.requireNonNull(hostStages).run(stage, owner.table());
        }

        private long key(int source, int member) {
            return MatchKey.of(source, member < call.team().size() ? tag : tag | CollectiveTag.CROSSING);
        }

        @Override
        public void onDone(Operation transfer) {
            MpiError error = transfer.error();
            if (error != null && error.errorClass() != ErrorClass.TRUNCATE) {
                abort(error);
            }
            if (transfer instanceof RecvRequest receive) {
                MpiError differing =
                        pml.isObserved() ? CallStamp.compare(call, receive.source(), receive.stamp()) : null;
                if (differing != null) {
                    runner.fail(differing);
                }
                runner.received(
                        receive.source(),
                        receive.data().length(),
                        error == null ? receive.bytes() : ScheduleRunner.MORE);
            } else {
                runner.sent();
            }
            transfer.recycle();
            if (!attended && runner.isReady()) {
                attended = true;
                owner.queue(Collective.this);
            }
        }
    }

    /** What a blocking call waits for between two rounds. */
    private final class Stall implements Condition {
        @Override
        public boolean isDone() {
            return runner.isReady();
        }

        @Override
        public @Nullable Route awaitedRoute() {
            return Collective.this.awaitedRoute();
        }

        @Override
        public void abort(MpiError cause) {
            Collective.this.abort(cause);
        }

        @Override
        public void tellNeeds(Needs needs) {
            Collective.this.tellNeeds(needs);
        }
    }
}
