package org.braidmpi.collectives;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Route;
import org.braidmpi.collectives.algorithm.Table;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.collectives.call.CollectiveTag;
import org.braidmpi.collectives.schedule.Runner;
import org.braidmpi.collectives.schedule.Schedule;
import org.braidmpi.collectives.schedule.Wire;
import org.braidmpi.collectives.schedule.Workspace;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * One collective of one rank, from its arguments to its end: the request of a nonblocking or a persistent call, and
 * what a blocking one waits for. Its messages go through the PML.
 */
public final class Collective extends Operation implements CollectiveWait {
    private final Collectives owner;
    private final Pml pml;
    private final Call call;
    private final Schedule schedule = new Schedule();
    private final Transfers transfers = new Transfers();
    private final Runner runner;
    private final Stall stall = new Stall();
    private Scope scope;
    private CallForm form = CallForm.BLOCKING;
    private long number;
    private long context;
    private long tag;
    private int lastPeer = RecvRequest.ANY_PEER;
    /** It is advancing or queued to, so a transfer that ends need not queue it. */
    private boolean attended;

    Collective(Collectives owner, Pml pml, Workspace workspace, Scope scope) {
        this.owner = owner;
        this.pml = pml;
        this.scope = scope;
        this.call = new Call(scope.teams());
        this.runner = new Runner(workspace, schedule, call, transfers);
    }

    /** The arguments, to be filled in before {@link Collectives#run}. */
    public Call call() {
        return call;
    }

    @Override
    public Scope scope() {
        return scope;
    }

    @Override
    public long number() {
        return number;
    }

    @Override
    public void tellNeeds(Needs needs) {
        CollectiveWait.super.tellNeeds(needs);
    }

    @Override
    public long collectiveTag() {
        return tag;
    }

    @Override
    public int[] awaitedPeers() {
        List<Integer> peers = new ArrayList<>();
        for (RecvRequest receive : pml.postedReceives()) {
            if (isOwn(receive.context(), receive.key())) {
                peers.add(receive.peer());
            }
        }
        for (SendRequest send : pml.unansweredSends()) {
            if (isOwn(send.context(), send.key())) {
                peers.add(send.peer());
            }
        }
        return peers.stream().mapToInt(Integer::intValue).distinct().toArray();
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return lastPeer == RecvRequest.ANY_PEER ? null : pml.bml().route(lastPeer);
    }

    /** Starts a persistent collective, which must not be in flight. */
    public Collective start() {
        call.separateBuffers(pml.bml().blocks());
        rewind();
        begin();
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

    void prepare(Scope newScope, CollectiveKind kind) {
        scope = newScope;
        call.begin(newScope.teams(), kind);
    }

    void plan(Table table, CallForm newForm, long newNumber, long newTag) {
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
            pml.bml().progress().await(stall);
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
        return messageContext == context && (Key.tag(key) & ~CollectiveTag.CROSSING) == tag;
    }

    private final class Transfers implements Wire, Listener {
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
            if (!request.isMet()) {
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
            return Key.of(source, member < call.team().size() ? tag : tag | CollectiveTag.CROSSING);
        }

        @Override
        public void onDone(Operation transfer) {
            MpiError error = transfer.error();
            if (error != null && error.errorClass() != ErrorClass.TRUNCATE) {
                runner.fail(error);
            }
            if (transfer instanceof RecvRequest receive) {
                MpiError differing =
                        pml.isObserved() ? CallStamp.compare(call, receive.source(), receive.stamp()) : null;
                if (differing != null) {
                    runner.fail(differing);
                }
                runner.received(
                        receive.source(), receive.data().length(), error == null ? receive.bytes() : Runner.MORE);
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
    private final class Stall implements CollectiveWait {
        @Override
        public boolean isMet() {
            return runner.isReady();
        }

        @Override
        public @Nullable Route awaitedRoute() {
            return Collective.this.awaitedRoute();
        }

        @Override
        public Scope scope() {
            return scope;
        }

        @Override
        public long collectiveTag() {
            return tag;
        }

        @Override
        public int[] awaitedPeers() {
            return Collective.this.awaitedPeers();
        }

        @Override
        public long number() {
            return number;
        }
    }
}
