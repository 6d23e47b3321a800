package org.braidmpi.runtime.values;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.route.Route;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.pack.Chain;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * A collective that moves values of any length, as two plain ones. In the first the ranks learn what they will get, and
 * in the second they get it. Neither runs the program's code, so both go on while it computes.
 */
public final class ValueExchange extends Operation implements Operation.Listener {
    private final Communicator comm;
    private final Packer packer;
    private final CollectiveKind kind;
    private final int root;
    private final Load load;
    private final boolean joins;

    /** One for each block that this rank gets. That of a neighbour who is no rank stays 0. */
    private final long[] heads;

    private final List<Parcel> parcels = new ArrayList<>();
    private @Nullable Operation running;
    private Collectives.@Nullable Turn turn;

    /**
     * @param kind a broadcast, or the plain form of a gather, a scatter or an all-to-all
     * @param joins whether the result is one sequence, and not a list of each rank's value
     */
    public ValueExchange(Communicator comm, Packer packer, CollectiveKind kind, int root, Load load, boolean joins) {
        this.comm = comm;
        this.packer = packer;
        this.kind = kind;
        this.root = root;
        this.load = load;
        this.joins = joins;
        heads = new long[blocksReceived(comm, kind, root)];
    }

    /** How many blocks this rank gets, or in a broadcast's root has. */
    public static int blocksReceived(Communicator comm, CollectiveKind kind, int root) {
        if (kind.isAmongNeighbors()) {
            return neighborsOf(comm).sources().length;
        } else if (kind == CollectiveKind.BCAST || kind.scatters()) {
            return 1;
        }
        return kind.hasRoot() && root != comm.ownRank() ? 0 : comm.local().size();
    }

    /** How many blocks a scatter's root or an all-to-all sends. */
    public static int blocksSent(Communicator comm, CollectiveKind kind) {
        return kind.isAmongNeighbors()
                ? neighborsOf(comm).destinations().length
                : comm.local().size();
    }

    private static Neighbors neighborsOf(Communicator comm) {
        Neighbors neighbors = comm.neighbors();
        if (neighbors == null) {
            throw new MpiError(ErrorClass.TOPOLOGY, comm + " is not a grid, so its ranks have no neighbours");
        }
        return neighbors;
    }

    /** The v form of a plain kind. */
    public static CollectiveKind withCounts(CollectiveKind plain) {
        return switch (plain) {
            case GATHER -> CollectiveKind.GATHERV;
            case SCATTER -> CollectiveKind.SCATTERV;
            case ALL_GATHER -> CollectiveKind.ALL_GATHERV;
            case ALL_TO_ALL -> CollectiveKind.ALL_TO_ALLV;
            case NEIGHBOR_ALL_GATHER -> CollectiveKind.NEIGHBOR_ALL_GATHERV;
            case NEIGHBOR_ALL_TO_ALL -> CollectiveKind.NEIGHBOR_ALL_TO_ALLV;
            default -> plain;
        };
    }

    /** Inside the rank's lock: the blocking call. */
    public void run() {
        Collectives engine = comm.rank().collectiveEngine();
        engine.run(prepareHeads(CallForm.BLOCKING), CallForm.BLOCKING);
        engine.run(prepareData(CallForm.BLOCKING), CallForm.BLOCKING);
    }

    /** Inside the rank's lock: the nonblocking call. */
    public Operation start() {
        Collectives engine = comm.rank().collectiveEngine();
        Confinement.refuse("value", load.buffer());
        Operation first = engine.run(prepareHeads(CallForm.NONBLOCKING), CallForm.NONBLOCKING);
        turn = engine.reserve(comm.collectiveScope(), withCounts(kind), root);
        begin();
        follow(first);
        return this;
    }

    private void follow(Operation step) {
        running = step;
        step.whenDone(this);
    }

    @Override
    public void onDone(Operation step) {
        MpiError failure = step.error();
        Collectives.Turn next = turn;
        running = null;
        turn = null;
        step.recycle();
        Collective second = null;
        try {
            second = failure == null && next != null ? prepareData(CallForm.NONBLOCKING) : null;
        } catch (MpiError e) {
            failure = e;
        }
        if (second != null && next != null) {
            follow(comm.rank().collectiveEngine().start(second, next));
            return;
        }
        if (failure != null) {
            fail(failure);
        }
        complete();
    }

    private boolean isBroadcaster() {
        return kind == CollectiveKind.BCAST && root == comm.ownRank();
    }

    private Collective prepareHeads(CallForm form) {
        CollectiveCalls calls = comm.rank().collectives();
        if (kind == CollectiveKind.BCAST) {
            return calls.prepareBcast(form, comm, isBroadcaster() ? load.heads() : heads, 0, 1, Type.LONG, root);
        }
        return calls.sending(load.heads(), 0, 1, Type.LONG)
                .receiving(heads, 0, 1, Type.LONG)
                .prepare(kind, form, comm, root);
    }

    private Collective prepareData(CallForm form) {
        CollectiveCalls calls = comm.rank().collectives();
        long[] sent = lengthsIn(load.heads());
        if (isBroadcaster()) {
            return calls.prepareBcast(form, comm, load.buffer(), load.offset(), sent[0], Type.BYTE, root);
        }
        Object room = makeRoom();
        long[] received = lengthsIn(heads);
        if (kind == CollectiveKind.BCAST) {
            return calls.prepareBcast(form, comm, room, 0, received[0], Type.BYTE, root);
        }
        if (kind.scatters() || kind.isAllToAll()) {
            calls.sending(load.buffer(), load.offset(), sent, 1, Type.BYTE);
        } else {
            calls.sending(load.buffer(), load.offset(), sent[0], Type.BYTE);
        }
        if (kind.scatters()) {
            calls.receiving(room, 0, received[0], Type.BYTE);
        } else {
            calls.receiving(room, 0, received, 1, Type.BYTE);
        }
        return calls.prepare(withCounts(kind), form, comm, root);
    }

    private static long[] lengthsIn(long[] heads) {
        long[] lengths = new long[heads.length];
        for (int block = 0; block < heads.length; block++) {
            lengths[block] = Parcel.bytesIn(heads[block]);
        }
        return lengths;
    }

    private @Nullable Object makeRoom() {
        long total = 0;
        boolean oneRow = joins && heads.length > 0 && Label.depth(Parcel.labelIn(heads[0])) == 1;
        for (long head : heads) {
            if (!Parcel.isHead(head) && !(head == 0 && kind.isAmongNeighbors())) {
                throw new MpiError(
                        ErrorClass.NOT_SAME,
                        "another rank has made a different call; all ranks must use the same form of a collective");
            }
            total += Parcel.bytesIn(head);
            oneRow &= Label.withLook(Parcel.labelIn(head), 0) == Label.withLook(Parcel.labelIn(heads[0]), 0);
        }
        if (oneRow) {
            // As this rank's own row looks, which the program's type for the result will be.
            long model = load.heads().length > 0 ? load.heads()[0] : heads[0];
            parcels.add(Nowhere.orRoomFor(
                    packer, Label.withLook(Parcel.labelIn(heads[0]), Label.look(Parcel.labelIn(model))), total));
        }
        Chain chain = Chain.ofNewMemory();
        for (int block = 0; block < heads.length && !oneRow; block++) {
            Parcel parcel = heads[block] == 0
                    ? new Parcel(Label.NONE, null, 0, 0, null)
                    : Nowhere.orRoomFor(packer, Parcel.labelIn(heads[block]), Parcel.bytesIn(heads[block]));
            parcels.add(parcel);
            chain.add(parcel.buffer(), 0, parcel.bytes());
        }
        return parcels.size() == 1 ? parcels.get(0).asBytes() : chain;
    }

    /** Once it is done, and outside the rank's lock: the value from each sender. */
    public List<@Nullable Object> values() {
        load.parcels().forEach(packer::reuse);
        List<@Nullable Object> values = new ArrayList<>();
        for (Parcel parcel : parcels) {
            values.add(parcel.content() == null ? null : Nowhere.open(packer, parcel, senderOf(values.size())));
        }
        return values;
    }

    /** As {@link #values}, as one sequence; null if this rank gets none. */
    public @Nullable Object joined() {
        List<@Nullable Object> values = values();
        return values.isEmpty() ? null : values.size() == 1 ? values.get(0) : Sequences.join(values);
    }

    private int senderOf(int block) {
        if (kind.isAmongNeighbors()) {
            return neighborsOf(comm).sources()[block];
        }
        return kind == CollectiveKind.BCAST || kind.scatters() ? root : block;
    }

    @Override
    public void tellNeeds(Needs needs) {
        if (running != null) {
            running.tellNeeds(needs);
        }
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return running == null ? null : running.awaitedRoute();
    }

    @Override
    public void abort(MpiError cause) {
        if (running != null) {
            running.abort(cause);
        }
    }
}
