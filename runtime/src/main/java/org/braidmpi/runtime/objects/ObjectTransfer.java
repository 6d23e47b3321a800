package org.braidmpi.runtime.objects;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.CompletedOperation;
import org.braidmpi.runtime.comm.PersistentOperation;
import org.braidmpi.runtime.comm.PointToPoint;
import org.braidmpi.runtime.comm.Probe;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * The send or the receive of a {@link ObjectMessage}, started inside the rank's lock. The manifest is an ordinary
 * message, so it is matched, ordered and probed as any other; the parts follow in a context that the message's id
 * names.
 */
public final class ObjectTransfer extends Operation implements Operation.Listener {
    /** In the side context, above the tags of users. */
    private static final long COLLECTIVE_TAGS = 1L << 32;

    /** Marks the tag of a part, whose other bits name the sender's job. No tag of a side context has it. */
    private static final long PART_TAG = 1L << (MatchKey.TAG_BITS - 1);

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
    private @Nullable ObjectMessage received;
    private @Nullable Consumer<@Nullable Object[]> sink;
    private boolean starting;
    private boolean discarding;
    private boolean withdrawn;

    /** {@code other} has been checked; {@code collective} is null for a user's own message. */
    private ObjectTransfer(Communicator comm, int other, @Nullable CollectiveKind collective) {
        this.comm = comm;
        this.other = other;
        this.collective = collective;
        begin();
    }

    static ObjectTransfer send(Communicator comm, ObjectMessage message, int dest, int tag, boolean synchronous) {
        boolean checked = comm.rank().isChecked();
        return new ObjectTransfer(comm, dest, null).startSend(message, tag, synchronous || checked);
    }

    /** Sends the source's objects each time it is started; with {@code copying}, they may change at once. */
    public static PersistentOperation sender(
            Communicator comm, SendMode mode, Supplier<@Nullable Object[]> source, int dest, int tag, boolean copying) {
        PointToPoint.checkSendTag(tag);
        boolean buffered = mode == SendMode.BUFFERED;
        return () -> {
            ObjectMessage message = ObjectMessage.of(comm.rank(), source.get());
            Operation send =
                    send(comm, copying || buffered ? message.copy() : message, dest, tag, mode == SendMode.SYNCHRONOUS);
            if (buffered) {
                comm.rank().progress().background().follow(send);
            }
            return buffered ? CompletedOperation.EMPTY : send;
        };
    }

    /** Receives at most {@code count} objects each time it is started, which {@link #deliver} gives to the sink. */
    public static PersistentOperation receiver(
            Communicator comm, int count, int source, int tag, Consumer<@Nullable Object[]> sink) {
        return () -> {
            ObjectTransfer transfer = new ObjectTransfer(comm, source, null);
            transfer.sink = sink;
            return transfer.startReceive(count, tag);
        };
    }

    /** Of one object, whose manifest a matched probe holds. */
    static ObjectTransfer receive(Probe claimed) {
        ObjectTransfer transfer = new ObjectTransfer(claimed.communicator(), claimed.source(), null);
        int[] manifest = new int[ObjectMessage.HEADER + 1];
        transfer.incoming = manifest;
        transfer.followManifest(
                claimed.receiver(manifest, 0, manifest.length, Type.INT).start());
        return transfer;
    }

    static ObjectTransfer send(Communicator comm, ObjectMessage message, int dest, CollectiveKind kind) {
        return new ObjectTransfer(comm, dest, kind).startSend(message, COLLECTIVE_TAGS + kind.ordinal(), false);
    }

    static ObjectTransfer receive(Communicator comm, int count, int source, CollectiveKind kind) {
        return new ObjectTransfer(comm, source, kind).startReceive(count, COLLECTIVE_TAGS + kind.ordinal());
    }

    /** What a receive that has succeeded got; otherwise null. */
    public @Nullable ObjectMessage received() {
        return error() == null ? received : null;
    }

    @Override
    public void deliver() {
        if (sink != null && received != null) {
            sink.accept(received.open(comm, other));
        }
    }

    private Rank rank() {
        return comm.rank();
    }

    private ObjectTransfer startSend(ObjectMessage message, long withTag, boolean synchronous) {
        int[] manifest = Arrays.copyOf(message.manifest, message.manifestLength());
        ObjectMessage.putLong(manifest, ObjectMessage.ID_AT, rank().newObjectMessageId());
        List<Slice> slices = slices(message);
        manifest[ObjectMessage.MESSAGES_AT] = slices.size();
        int peer = comm.remote().peer(other);
        sentTag = withTag;
        starting = true;
        SendRequest first = rank().pml().newSend();
        first.data().bind(manifest, 0, manifest.length, Type.INT);
        first.start(peer, manifestContext(), MatchKey.of(comm.ownRank(), withTag), synchronous);
        followManifest(first);
        for (Slice slice : error() == null ? slices : List.<Slice>of()) {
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

    private ObjectTransfer startReceive(int count, long withTag) {
        incoming = new int[ObjectMessage.HEADER + count];
        RecvRequest first = rank().pml().newReceive();
        first.data().bind(incoming, 0, incoming.length, Type.INT);
        first.start(
                other < 0 ? RecvRequest.ANY_PEER : comm.remote().peer(other),
                manifestContext(),
                MatchKey.of(other, withTag));
        followManifest(first);
        return this;
    }

    /** What one message carries. */
    private record Slice(@Nullable Object part, long offset, long bytes) {}

    private static List<Slice> slices(ObjectMessage message) {
        List<Slice> slices = new ArrayList<>();
        for (Object part : message.parts) {
            long bytes = Array.getLength(part) * message.partType().size();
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
            } else if (incoming != null
                    && (failure == null || !failure.errorClass().isSurvivable())) {
                receiveParts(incoming, step);
            }
        }
        if (failure != null && !discarding) {
            fail(failure);
        }
        if (failure != null && failure.errorClass().isSurvivable()) {
            // The parts have a context of their own, which no revocation names.
            List.copyOf(running).forEach(part -> part.abort(failure));
        }
        step.recycle();
        starting = wasStarting;
        completeIfIdle();
    }

    private void receiveParts(int[] manifest, Operation arrived) {
        other = arrived.source();
        tag = arrived.tag();
        bytes = arrived.bytes();
        if (!ObjectMessage.isManifest(manifest, bytes)) {
            fail(new MpiError(ErrorClass.TYPE, "the message is not an object: rank " + other + " sent other data"));
            return;
        }
        List<Slice> slices = arrived.error() == null ? makeRoom(manifest) : null;
        if (slices == null) {
            fail(new MpiError(
                    ErrorClass.TRUNCATE,
                    "the message from rank " + other + " has more objects than the " + ObjectMessage.objectsIn(bytes)
                            + " that the receive's count allows"));
            // The sender waits until its parts are taken.
            discarding = true;
            slices = Collections.nCopies(manifest[ObjectMessage.MESSAGES_AT], new Slice(null, 0, 0));
        }
        int peer = comm.remote().peer(other);
        for (Slice slice : slices) {
            RecvRequest receive = rank().pml().newReceive();
            receive.data().bindBytes(slice.part(), slice.offset(), slice.bytes());
            receive.start(peer, partContext(manifest), partKey(rank(), peer));
            follow(receive);
        }
    }

    /** Null, after noting the error, if the heap cannot hold the message. */
    private @Nullable List<Slice> makeRoom(int[] manifest) {
        try {
            ObjectMessage message = ObjectMessage.announcedBy(manifest, bytes);
            received = message;
            return slices(message);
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
        return ObjectMessage.getLong(manifest, ObjectMessage.ID_AT) * Rank.CONTEXT_STEP + Communicator.SIDE_CONTEXT;
    }

    /** Names the sender by its job and its rank there, since each rank counts its own messages. */
    static long partKey(Rank rank, int sender) {
        Peers peers = rank.peers();
        return MatchKey.of(peers.rank(sender), PART_TAG | (peers.job(sender) & (PART_TAG / 2 - 1)));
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

    /** Those of the manifest; see {@link ObjectMessage#objectsIn}. */
    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return running.isEmpty() ? null : step().awaitedRoute();
    }

    @Override
    public void abort(MpiError cause) {
        if (!isDone()) {
            fail(cause);
        }
        List.copyOf(running).forEach(step -> step.abort(cause));
    }

    /** The oldest send or receive that is in flight. */
    private Operation step() {
        return running.isEmpty() ? CompletedOperation.EMPTY : running.iterator().next();
    }

    @Override
    public String advice() {
        return collective != null || incoming != null
                ? ""
                : "objects wait for their receive if the send is synchronous or they are too large to buffer; let"
                        + " one of the ranks receive first";
    }

    @Override
    public void tellNeeds(Needs needs) {
        needs.communicator(collective == null ? comm.context() : comm.context() + 1);
        step().tellNeeds(needs);
    }

    @Override
    public String awaited() {
        if (collective == null && ofManifest != null && incoming != null) {
            // This is an ordinary receive, which tells its own needs.
            return "";
        }
        String peer = other < 0 ? "any rank" : "rank " + comm.remote().peer(other);
        String what = incoming == null ? peer + " to receive objects" : "objects from " + peer;
        String call = collective != null
                ? " in " + collective.methodName()
                : " with tag " + (incoming == null ? sentTag : tag);
        return what + call + " on " + comm;
    }
}
