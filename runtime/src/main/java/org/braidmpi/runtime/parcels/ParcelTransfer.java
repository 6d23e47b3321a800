package org.braidmpi.runtime.parcels;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.PeerWait;
import org.braidmpi.bml.Route;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Finished;
import org.jspecify.annotations.Nullable;

/**
 * The send or the receive of a {@link Parcel}, started inside the rank's gate. The manifest is an ordinary message, so
 * it is matched, ordered and probed as any other; the parts follow in the communicator's side context.
 */
public final class ParcelTransfer extends Operation implements Operation.Listener, PeerWait {
    /** Above the tags of users and of single objects. */
    private static final long STREAM_TAGS = 3L << 32;

    private static final long COLLECTIVE_TAGS = 4L << 32;

    private final Communicator comm;
    private final @Nullable CollectiveKind collective;
    private final Set<Operation> running = new LinkedHashSet<>();
    private int other;
    private int tag = ANY;
    private long bytes;
    private @Nullable Operation ofManifest;
    private int @Nullable [] incoming;
    private @Nullable Parcel received;
    private boolean starting;
    private boolean discarding;
    private boolean withdrawn;

    /** {@code other} has been checked; {@code collective} is null for a user's own message. */
    private ParcelTransfer(Communicator comm, int other, @Nullable CollectiveKind collective) {
        this.comm = comm;
        this.other = other;
        this.collective = collective;
        begin();
    }

    public static ParcelTransfer send(Communicator comm, Parcel parcel, int dest, int tag, boolean synchronous) {
        boolean checked = comm.rank().checker() != null;
        return new ParcelTransfer(comm, dest, null).startSend(parcel, tag, synchronous || checked);
    }

    /** Of at most {@code count} objects. */
    public static ParcelTransfer receive(Communicator comm, int count, int source, int tag) {
        return new ParcelTransfer(comm, source, null).startReceive(count, tag);
    }

    static ParcelTransfer send(Communicator comm, Parcel parcel, int dest, CollectiveKind kind) {
        return new ParcelTransfer(comm, dest, kind).startSend(parcel, COLLECTIVE_TAGS + kind.ordinal(), false);
    }

    static ParcelTransfer receive(Communicator comm, int count, int source, CollectiveKind kind) {
        return new ParcelTransfer(comm, source, kind).startReceive(count, COLLECTIVE_TAGS + kind.ordinal());
    }

    /** What a receive that has succeeded got; otherwise null. */
    public @Nullable Parcel received() {
        return error() == null ? received : null;
    }

    private ParcelTransfer startSend(Parcel parcel, long withTag, boolean synchronous) {
        int[] manifest = Arrays.copyOf(parcel.manifest, parcel.manifestLength());
        manifest[Parcel.STREAM_AT] = comm.newStreamId();
        starting = true;
        ofManifest = sendArray(manifest, Type.INT, manifestContext(), withTag, synchronous);
        follow(ofManifest);
        for (Object part : parcel.parts) {
            follow(sendArray(part, parcel.partType(), sideContext(), streamTag(manifest), false));
        }
        starting = false;
        completeIfIdle();
        return this;
    }

    private ParcelTransfer startReceive(int count, long withTag) {
        incoming = new int[Parcel.HEADER + count];
        ofManifest = receiveArray(incoming, Type.INT, manifestContext(), withTag);
        follow(ofManifest);
        return this;
    }

    private Operation sendArray(Object array, Type type, long context, long withTag, boolean synchronous) {
        SendRequest send = comm.rank().pml().newSend();
        send.data().bind(array, 0, Array.getLength(array), type);
        send.start(comm.remote().peer(other), context, Key.of(comm.ownRank(), withTag), synchronous);
        return send;
    }

    private Operation receiveArray(Object array, Type type, long context, long withTag) {
        RecvRequest receive = comm.rank().pml().newReceive();
        receive.data().bind(array, 0, Array.getLength(array), type);
        receive.start(other < 0 ? RecvRequest.ANY_PEER : comm.remote().peer(other), context, Key.of(other, withTag));
        return receive;
    }

    private void follow(Operation step) {
        running.add(step);
        step.whenDone(this);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void onDone(Operation step) {
        running.remove(step);
        MpiError failure = step.error();
        boolean wasStarting = starting;
        starting = true;
        if (step == ofManifest) {
            ofManifest = null;
            if (step.isCancelled()) {
                withdrawn = true;
                List.copyOf(running).forEach(Operation::cancel);
            } else if (incoming != null) {
                receiveParts(incoming, step);
            }
        }
        if (failure != null && !discarding) {
            fail(failure);
        }
        step.recycle();
        starting = wasStarting;
        completeIfIdle();
    }

    private void receiveParts(int[] manifest, Operation arrived) {
        other = arrived.source();
        tag = arrived.tag();
        bytes = arrived.bytes();
        if (!Parcel.isManifest(manifest, bytes)) {
            fail(new MpiError(
                    ErrorClass.TYPE, "the datatype is made of OBJECT, but rank " + other + " sent other data"));
        } else if (arrived.error() != null) {
            fail(new MpiError(
                    ErrorClass.TRUNCATE,
                    "the message from rank " + other + " has more objects than the " + Parcel.objectsIn(bytes)
                            + " that the receive's count allows"));
            // The sender waits until its parts are taken.
            discarding = true;
            for (int i = 0; i < manifest[Parcel.PARTS_AT]; i++) {
                follow(receiveArray(new byte[0], Type.BYTE, sideContext(), streamTag(manifest)));
            }
        } else {
            Parcel parcel = Parcel.announcedBy(manifest, bytes);
            received = parcel;
            for (Object part : parcel.parts) {
                follow(receiveArray(part, parcel.partType(), sideContext(), streamTag(manifest)));
            }
        }
    }

    private void completeIfIdle() {
        if (starting || !running.isEmpty()) {
            return;
        }
        if (withdrawn) {
            other = ANY;
            completeCancelled();
        } else {
            complete();
        }
    }

    private long manifestContext() {
        return collective == null ? comm.context() : sideContext();
    }

    private long sideContext() {
        return comm.context() + Communicator.SIDE_CONTEXT;
    }

    private static long streamTag(int[] manifest) {
        return STREAM_TAGS + Integer.toUnsignedLong(manifest[Parcel.STREAM_AT]);
    }

    @Override
    public void cancel() {
        if (ofManifest != null) {
            ofManifest.cancel();
        }
    }

    @Override
    public int source() {
        return incoming == null ? ANY : other;
    }

    @Override
    public int tag() {
        return tag;
    }

    /** Those of the manifest; see {@link Parcel#objectsIn}. */
    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return running.isEmpty() ? null : step().awaitedRoute();
    }

    /** For diagnosis: the oldest send or receive that is in flight. */
    public Operation step() {
        return running.isEmpty() ? Finished.EMPTY : running.iterator().next();
    }

    /** Whether {@link #step} has the user's communicator and tag. */
    public boolean awaitsUsersMessage() {
        return collective == null && ofManifest != null;
    }

    @Override
    public String awaited() {
        String peer = other < 0 ? "any rank" : "rank " + comm.remote().peer(other);
        String what = incoming == null ? peer + " to receive objects" : "objects from " + peer;
        return what + (collective == null ? "" : " in " + collective.methodName()) + " on " + comm;
    }
}
