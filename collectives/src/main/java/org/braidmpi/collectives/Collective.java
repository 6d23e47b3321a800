package org.braidmpi.collectives;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.Bml;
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
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * One collective of one rank, from its arguments to its end: the request of a nonblocking or a persistent call, and
 * what a blocking one waits for. Its messages go through the PML.
 */
public final class Collective extends Operation {
    private final Collectives owner;
    private final Pml pml;
    private final Bml bml;
    private final Call call;
    private final Schedule schedule = new Schedule();
    private final Transfers transfers = new Transfers();
    private final ScheduleRunner runner;
    private final Stall stall = new Stall();
    private CollectiveState scope;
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
    public Call call() {
        return call;
    }

    public long collectiveTag() {
        return tag;
    }

    public CollectiveState scope() {
        return scope;
    }

    @Override
    public void tellNeeds(Needs needs) {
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
        runner.abort(cause);
        Stream.concat(ownReceives(), ownSends()).toList().forEach(transfer -> transfer.abort(cause));
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return lastPeer == RecvRequest.ANY_PEER ? null : bml.route(lastPeer);
    }

    /** Starts a persistent collective, which must not be in flight. */
    public Collective start() {
        call.separateBuffers(bml.blocks());
        rewind();
        begin();
        if (call.needsCallersThread()) {
            bml.progress().background().pauseDuring(this);
        }
        advance();
        return this;
    }

    @Override
    public void recycle() {
        if (form == CallForm.NONBLOCKING) {
            release();
        }
    }

    /** Hands a persistent collective back. */
    public void release() {
        call.clear();
        owner.takeBack(this);
    }

    void prepare(CollectiveState newScope, CollectiveKind kind) {
        scope = newScope;
        call.begin(newScope.teams(), kind);
    }

    void plan(AlgorithmTable table, CallForm newForm, long newNumber, long newTag) {
        number = newNumber;
        context = scope.contextOf(newNumber);
        form = newForm;
        tag = newTag;
        table.build(schedule, call);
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
            SendRequest request = pml.newSend();
            runner.bind(request.data(), place, bytes);
            if (pml.isObserved()) {
                request.setStamp(CallStamp.ofSender(call));
            }
            int peer = scope.peer(member);
            request.setReceiveIsDue();
            request.start(peer, context, key(call.team().rank(), member), false);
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
