package org.braidmpi.runtime.objects;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Route;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Finished;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.Rank;
import org.jspecify.annotations.Nullable;

/**
 * The send or the receive of a {@link Parcel}, started inside the rank's gate. The manifest is an ordinary message, so
 * it is matched, ordered and probed as any other; the parts follow in a context that the parcel's id names.
 */
public final class ParcelTransfer extends Operation implements Operation.Listener {
    /** In the side context, above the tags of users. */
    private static final long COLLECTIVE_TAGS = 1L << 32;

    /** Marks the tag of a part, whose other bits name the sender's job. No tag of a side context has it. */
    private static final long PART_TAG = 1L << (Key.TAG_BITS - 1);

    /** A part up to this long goes in slices that can each be eager, so that it need not wait for its receive. */
    private static final long LONGEST_SLICED = 8 << 20;

    private static final long SLICE_BYTES = 64 << 10;

    private final Communicator comm;
    private final @Nullable CollectiveKind collective;
    private final Set<Operation> running = new LinkedHashSet<>();
    private int other;
    private int tag = ANY;
    private long sentTag;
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

    /** Of one object, whose manifest a matched probe holds. */
    static ParcelTransfer receive(Probe claimed) {
        ParcelTransfer transfer = new ParcelTransfer(claimed.communicator(), claimed.source(), null);
        int[] manifest = new int[Parcel.HEADER + 1];
        transfer.incoming = manifest;
        transfer.followManifest(claimed.startReceive(manifest, 0, manifest.length, Type.INT));
        return transfer;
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

    public Communicator communicator() {
        return comm;
    }

    public Rank rank() {
        return comm.rank();
    }

    private ParcelTransfer startSend(Parcel parcel, long withTag, boolean synchronous) {
        int[] manifest = Arrays.copyOf(parcel.manifest, parcel.manifestLength());
        Parcel.putLong(manifest, Parcel.ID_AT, rank().newParcelId());
        List<Slice> slices = slices(parcel);
        manifest[Parcel.MESSAGES_AT] = slices.size();
        int peer = comm.remote().peer(other);
        sentTag = withTag;
        starting = true;
        SendRequest first = rank().pml().newSend();
        first.data().bind(manifest, 0, manifest.length, Type.INT);
        first.start(peer, manifestContext(), Key.of(comm.ownRank(), withTag), synchronous);
        followManifest(first);
        for (Slice slice : slices) {
            SendRequest send = rank().pml().newSend();
            send.data().bindBytes(slice.part(), slice.offset(), slice.bytes());
            send.start(
                    peer, partContext(manifest), partKey(rank(), rank().layout().rank()), false);
            follow(send);
        }
        starting = false;
        completeIfIdle();
        return this;
    }

    private ParcelTransfer startReceive(int count, long withTag) {
        incoming = new int[Parcel.HEADER + count];
        RecvRequest first = rank().pml().newReceive();
        first.data().bind(incoming, 0, incoming.length, Type.INT);
        first.start(
                other < 0 ? RecvRequest.ANY_PEER : comm.remote().peer(other),
                manifestContext(),
                Key.of(other, withTag));
        followManifest(first);
        return this;
    }

    /** What one message carries. */
    private record Slice(@Nullable Object part, long offset, long bytes) {}

    private static List<Slice> slices(Parcel parcel) {
        List<Slice> slices = new ArrayList<>();
        for (Object part : parcel.parts) {
            long bytes = Array.getLength(part) * parcel.partType().size();
            long step = bytes <= LONGEST_SLICED ? SLICE_BYTES : bytes;
            for (long at = 0; at < bytes; at += step) {
                slices.add(new Slice(part, at, Math.min(step, bytes - at)));
            }
        }
        return slices;
    }

    private void followManifest(Operation step) {
        ofManifest = step;
        follow(step);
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
            fail(new MpiError(ErrorClass.TYPE, "the message is not an object: rank " + other + " sent other data"));
            return;
        }
        List<Slice> slices = arrived.error() == null ? makeRoom(manifest) : null;
        if (slices == null) {
            fail(new MpiError(
                    ErrorClass.TRUNCATE,
                    "the message from rank " + other + " has more objects than the " + Parcel.objectsIn(bytes)
                            + " that the receive's count allows"));
            // The sender waits until its parts are taken.
            discarding = true;
            slices = Collections.nCopies(manifest[Parcel.MESSAGES_AT], new Slice(null, 0, 0));
        }
        int peer = comm.remote().peer(other);
        for (Slice slice : slices) {
            RecvRequest receive = rank().pml().newReceive();
            receive.data().bindBytes(slice.part(), slice.offset(), slice.bytes());
            receive.start(peer, partContext(manifest), partKey(rank(), peer));
            follow(receive);
        }
    }

    /** Null, after noting the error, if the heap cannot hold the parcel. */
    private @Nullable List<Slice> makeRoom(int[] manifest) {
        try {
            Parcel parcel = Parcel.announcedBy(manifest, bytes);
            received = parcel;
            return slices(parcel);
        } catch (OutOfMemoryError e) {
            received = null;
            fail(new MpiError(ErrorClass.NO_MEM, "the heap has no room for the objects from rank " + other, e));
            return null;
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
        return comm.context() + (collective == null ? 0 : Communicator.SIDE_CONTEXT);
    }

    /** A context has the bits that an id needs so as never to come round; a tag has too few. */
    private static long partContext(int[] manifest) {
        return Parcel.getLong(manifest, Parcel.ID_AT) * Rank.CONTEXT_STEP + Communicator.SIDE_CONTEXT;
    }

    /** Names the sender by its job and its rank there, since each rank counts its own parcels. */
    static long partKey(Rank rank, int sender) {
        Peers peers = rank.bml().peers();
        return Key.of(peers.rank(sender), PART_TAG | (peers.job(sender) & (PART_TAG / 2 - 1)));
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

    /** Whether {@link #step} is a receive with the user's communicator and tag. */
    public boolean awaitsUsersMessage() {
        return collective == null && ofManifest != null && incoming != null;
    }

    /** Whether this is a user's own send. */
    public boolean isUsersSend() {
        return collective == null && incoming == null;
    }

    @Override
    public void tellNeeds(Needs needs) {
        step().tellNeeds(needs);
    }

    @Override
    public String awaited() {
        String peer = other < 0 ? "any rank" : "rank " + comm.remote().peer(other);
        String what = incoming == null ? peer + " to receive objects" : "objects from " + peer;
        String call = collective != null
                ? " in " + collective.methodName()
                : " with tag " + (incoming == null ? sentTag : tag);
        return what + call + " on " + comm;
    }
}
