package org.braidmpi.btl.ofi;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.ofi.fabric.Method;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rdma.RdmaTransfer;
import org.jspecify.annotations.Nullable;

/**
 * The link to one peer. The fabric has no connections, so this makes one: the two ends trade tokens, number their
 * fragments, and acknowledge them, which bounds what a busy receiver's provider must hold.
 */
final class OfiEndpoint extends Endpoint {
    /** Then the peer has exited or is stopped. Checks would only keep this rank from ever being idle. */
    private static final int MOST_UNANSWERED = 3;

    private final OfiBtl btl;
    private final Traffic traffic;
    private final int peer;
    private final int number;
    private final long token;
    private final FragmentSink sink;
    private final Arrivals arrivals;
    private final @Nullable OfiTransfers transfers;
    private final @Nullable Trial trial;
    private final long injectBytes;

    /** The peer's, from when it has come until the link is over. */
    private @Nullable Greeting open;

    private long peerAddress;
    private int peerEpoch;
    private boolean aPutHasFailed;
    private boolean offered;
    private @Nullable String ending;
    private int sent;
    private int acknowledged;
    private int toldTaken;
    private int sendsUnderWay;
    private boolean owesAcknowledgement;
    private boolean isDue;
    private boolean heard;

    // What the check for silence looks at.
    private boolean refused;
    private boolean advanced = true;
    private boolean transfersAdvanced = true;
    private boolean peerLives;
    private int silentSeconds;
    private int unansweredPings;

    /** @param listener set at the end that has begun it */
    record Trial(@Nullable Consumer<Boolean> listener) {}

    OfiEndpoint(OfiBtl btl, Traffic traffic, int peer, boolean hasRma, @Nullable Trial trial) {
        this.btl = btl;
        this.traffic = traffic;
        this.peer = peer;
        this.trial = trial;
        BtlContext context = btl.context();
        number = traffic.add(this);
        token = ByteBuffer.wrap(
                        context.peers().secretToCall(peer).nonce(context.peers().self()))
                .getLong();
        sink = context.sinkFor(peer, 0);
        arrivals = new Arrivals(context.settings().get(OfiSettings.WINDOW));
        injectBytes = traffic.nic.injectBytes();
        transfers = hasRma ? new OfiTransfers(this, traffic, context.settings().get(OfiSettings.RDMA_THRESHOLD)) : null;
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        Greeting to = ready();
        if (to == null || sent - acknowledged >= to.window()) {
            return REFUSED;
        }
        int taken = Math.min(length, Traffic.BUFFER_BYTES - Header.BYTES);
        long position = data.position();
        Slot slot = Header.BYTES + taken <= injectBytes ? null : traffic.slots.take(this, sendsUnderWay);
        if (slot != null || Header.BYTES + taken <= injectBytes) {
            Region region = slot == null ? traffic.staging : slot.region;
            int offset = slot == null ? 0 : slot.offset;
            region.putInt(offset + Header.SEQUENCE, sent);
            region.putLong(offset + Header.H0, h0);
            region.putLong(offset + Header.H1, h1);
            region.putLong(offset + Header.H2, h2);
            region.putInt(offset + Header.KIND, kind);
            if (taken > 0) {
                data.read(region, offset + Header.BYTES, taken);
            }
            if (post(to, to.link(), slot, Header.BYTES + taken)) {
                advanced |= sent++ == acknowledged;
                btl.watch();
                return taken;
            }
        }
        if (taken > 0) {
            data.seek(position);
        }
        onRefused();
        traffic.retrySoon();
        return REFUSED;
    }

    /** From the slot, or with none from the staging memory. Returns whether the library has taken it. */
    private boolean post(Greeting to, int link, @Nullable Slot slot, int bytes) {
        Region region = slot == null ? traffic.staging : slot.region;
        int offset = slot == null ? 0 : slot.offset;
        region.putLong(offset + Header.TOKEN, to.token());
        region.putInt(offset + Header.LINK, link);
        region.putInt(offset + Header.TAKEN, arrivals.taken());
        int status = slot == null
                ? traffic.nic.inject(traffic.stagingAddress, bytes, peerAddress)
                : traffic.nic.send(slot.address, bytes, slot.localKey, peerAddress, slot.context);
        if (status == 0) {
            sendsUnderWay += slot == null ? 0 : 1;
            toldTaken = arrivals.taken();
            owesAcknowledgement = false;
            refused = false;
            return true;
        }
        if (slot != null) {
            traffic.slots.give(slot);
        }
        if (status != -NativeFailure.EAGAIN) {
            fail(
                    LinkFailure.RESET,
                    traffic.nic
                            .failure(slot == null ? Method.INJECT : Method.SEND, status)
                            .getMessage());
        }
        return false;
    }

    /** Null unless data may flow. The first call begins to connect. */
    @Nullable
    Greeting ready() {
        if (open == null) {
            throwIfClosed();
            offer();
        }
        return open;
    }

    void throwIfClosed() {
        if (btl.isClosed()) {
            throw error();
        }
    }

    MpiError error() {
        return new MpiError(
                ErrorClass.OTHER, "the ofi link to " + btl.context().peers().describe(peer) + " has ended: " + ending);
    }

    void offer() {
        if (!offered && ending == null) {
            offered = true;
            tell(trial == null ? Greeting.Step.OFFER : Greeting.Step.TRIAL);
        }
    }

    private void tell(Greeting.Step step) {
        Greeting own = new Greeting(step, number, token, arrivals.window(), traffic.nic.epoch(), traffic.nic.name());
        btl.context().sendControl(peer, own.encode());
    }

    void onGreeting(Greeting greeting) {
        if (ending != null) {
            return;
        }
        switch (greeting.step()) {
            case OFFER, TRIAL -> connect(greeting);
            case PONG -> {
                peerLives = true;
                unansweredPings = 0;
                btl.watch();
                if (!isDue) {
                    retry();
                }
            }
            case FENCE -> {}
            case PING -> {
                traffic.progress(false);
                acknowledge();
                tell(Greeting.Step.PONG);
            }
        }
    }

    private void connect(Greeting greeting) {
        try {
            peerAddress = traffic.nic.insert(greeting.name());
        } catch (NativeFailure e) {
            fail(LinkFailure.NO_CONNECTION, e.getMessage());
            return;
        }
        open = greeting;
        peerEpoch = greeting.epoch();
        offer();
        if (owesAcknowledgement || (trial != null && trial.listener() != null)) {
            acknowledge();
        }
    }

    /** @param isFragment false if it only acknowledges */
    void onMessage(Region region, int offset, int length, boolean isFragment) {
        if (region.getLong(offset + Header.TOKEN) != token || ending != null) {
            return;
        }
        heard = true;
        int taken = region.getInt(offset + Header.TAKEN);
        if (taken - acknowledged > 0 && sent - taken >= 0) {
            acknowledged = taken;
            advanced = true;
        }
        if (trial != null) {
            onTrialMessage(trial);
        } else if (isFragment && arrivals.isNext(region, offset, length)) {
            deliver(region, offset, length);
            for (int next = arrivals.copyNext(traffic.lateDelivery);
                    next > 0;
                    next = arrivals.copyNext(traffic.lateDelivery)) {
                deliver(traffic.lateDelivery, 0, next);
            }
            if (arrivals.taken() - toldTaken >= (btl.isDraining() ? 1 : arrivals.window() / 2)) {
                acknowledge();
            }
        }
    }

    private void deliver(Region region, int offset, int length) {
        sink.deliver(
                peer,
                region.getInt(offset + Header.KIND),
                region.getLong(offset + Header.H0),
                region.getLong(offset + Header.H1),
                region.getLong(offset + Header.H2),
                region,
                offset + Header.BYTES,
                length - Header.BYTES);
    }

    /** One message there and one back. */
    private void onTrialMessage(Trial begun) {
        if (begun.listener() == null) {
            acknowledge();
        } else {
            ending = "it has worked";
            open = null;
            begun.listener().accept(true);
        }
    }

    private void acknowledge() {
        owesAcknowledgement = true;
        Greeting to = open;
        if (to == null) {
            return;
        }
        boolean injects = Header.BYTES <= injectBytes;
        Slot slot = injects ? null : traffic.slots.take(this, 0);
        if ((!injects && slot == null) || !post(to, ~to.link(), slot, Header.BYTES)) {
            retrySoon();
        }
    }

    /** The library has refused work that this endpoint must do by itself. */
    void retrySoon() {
        if (unansweredPings >= MOST_UNANSWERED) {
            return;
        }
        onRefused();
        if (!isDue && ending == null) {
            isDue = true;
            traffic.retrySoon(this);
        }
    }

    private void onRefused() {
        refused = true;
        btl.watch();
    }

    /** Returns whether all is done now. */
    boolean retry() {
        isDue = false;
        refused = false;
        if (owesAcknowledgement) {
            acknowledge();
        }
        if (transfers != null && open != null) {
            transfers.postMore();
        }
        return !isDue;
    }

    void onCompleted(Slot slot) {
        if (slot.error != 0) {
            RdmaTransfer transfer = slot.transfer;
            aPutHasFailed |= transfer != null && transfer.isWriting();
            Method method = transfer == null ? Method.SEND : transfer.isWriting() ? Method.WRITEMSG : Method.READMSG;
            fail(
                    LinkFailure.RESET,
                    traffic.nic.failure(method, slot.error).getMessage() + ", provider's error " + slot.providerError);
        }
        if (slot.transfer != null && transfers != null && ending == null) {
            heard = true;
            transfersAdvanced = true;
            transfers.onCompleted(slot);
        } else {
            sendsUnderWay -= slot.transfer == null ? 1 : 0;
            traffic.slots.give(slot);
        }
    }

    long peerAddress() {
        return peerAddress;
    }

    /** A chunk of a transfer is on its way. */
    void onPosted() {
        btl.watch();
    }

    /**
     * Called each second. A lost message has no error on most fabrics, so silence is all that shows a cut. Only seconds
     * in which the peer has answered by the control plane count. Returns whether to go on checking.
     */
    boolean checkSilence(int limit) {
        boolean sending = sent != acknowledged || (refused && !isTransferring());
        boolean waiting = ending == null && (trial != null || sending || isTransferring());
        boolean stalled = (sending && !advanced) || (isTransferring() && !transfersAdvanced);
        if (trial != null && waiting && ++silentSeconds > 2) {
            fail(LinkFailure.NO_CONNECTION, "the trial had no answer");
        } else if (trial == null && waiting && stalled) {
            if (peerLives && ++silentSeconds >= limit) {
                fail(LinkFailure.CUT, traffic.nic.offer() + " has carried nothing for " + limit + " s");
            } else if (peerLives || unansweredPings++ == 0) {
                tell(Greeting.Step.PING);
            }
        } else if (trial == null) {
            silentSeconds = 0;
        }
        peerLives = false;
        advanced = !sending;
        transfersAdvanced = !isTransferring();
        refused = false;
        return waiting && unansweredPings < MOST_UNANSWERED;
    }

    private boolean isTransferring() {
        return transfers != null && !transfers.isIdle();
    }

    /** A peer that has left, or that is of a job which is not ending, would never say so. */
    boolean drain() {
        if (arrivals.taken() != toldTaken && !isDue) {
            acknowledge();
        }
        boolean inVain = unansweredPings > 1 || btl.context().peers().isOfOtherJob(peer);
        return ending != null || (!isTransferring() && (inVain || sent == acknowledged));
    }

    void fail(LinkFailure how, String reason) {
        if (ending != null) {
            return;
        }
        ending = reason;
        open = null;
        if (trial == null) {
            btl.onFailed(this, heard || how == LinkFailure.RESET ? how : LinkFailure.NO_CONNECTION, reason);
        } else if (trial.listener() != null) {
            trial.listener().accept(false);
        }
    }

    /** See {@link Btl#release}. */
    void release() {
        ending = ending == null ? "the pair has left it" : ending;
        open = null;
        traffic.remove(number);
        traffic.quiesce(this);
        if (aPutHasFailed || traffic.hasPutsInDoubt(this)) {
            // They are done again by messages, and must not overwrite what follows those.
            btl.context()
                    .sendControl(peer, new Greeting(Greeting.Step.FENCE, 0, 0, 0, peerEpoch, new byte[0]).encode());
        }
        failTransfers();
    }

    /** The library has dropped all work. With no reason, the rank is ending. */
    void onClosed(@Nullable String reason) {
        if (reason != null) {
            fail(LinkFailure.RESET, "the rank's endpoint is gone: " + reason);
        } else {
            ending = "it is closed";
            open = null;
        }
    }

    void failTransfers() {
        while (transfers != null && !transfers.isIdle()) {
            try {
                transfers.failAll(error());
            } catch (MpiError e) {
                // A listener has tried to go on by messages.
                if (!btl.isClosed()) {
                    throw e;
                }
            }
        }
    }

    @Override
    public int poll() {
        return traffic.progress(true);
    }

    @Override
    public @Nullable Rdma rdma() {
        return transfers;
    }

    int peer() {
        return peer;
    }

    boolean isOver() {
        return ending != null;
    }
}
