package org.braidmpi.collectives.call;

import java.util.Objects;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.PackedCopy;
import org.braidmpi.datatype.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's arguments to a collective, already checked. It is filled again for each call.
 *
 * <p>A broadcast has its one buffer in {@link #receive()} on every rank. A reduction's input is one block.
 */
public final class Call {
    private final Blocks send = new Blocks(Place.SEND);
    private final Blocks receive = new Blocks(Place.RECEIVE);
    private final Blocks shares = new Blocks(Place.NOWHERE);
    private final Cursor copying = new Cursor();
    private @Nullable PackedCopy copy;
    private Teams teams;
    private CollectiveKind kind = CollectiveKind.BARRIER;
    private int root;
    private boolean isRoot;
    private boolean inPlace;
    private @Nullable Reduction reduction;
    private Neighbors neighbors = Neighbors.NONE;
    private boolean sitsOut;
    private @Nullable MpiError lateError;

    public Call(Teams teams) {
        this.teams = teams;
    }

    public void begin(Teams teams, CollectiveKind kind) {
        this.teams = teams;
        this.kind = kind;
        root = 0;
        isRoot = false;
        inPlace = false;
        sitsOut = false;
        lateError = null;
    }

    /** On an intercommunicator {@code root} is a rank of the root's own group, on both sides. */
    public void setRoot(int root, boolean isRoot) {
        this.root = root;
        this.isRoot = isRoot;
    }

    /** This rank's own data lies in the receive buffer already; in a scatter, it stays in the send buffer. */
    public void setInPlace() {
        inPlace = true;
    }

    /** This rank is in the root's group of an intercommunicator, but is not the root. */
    public void sitOut() {
        sitsOut = true;
    }

    /** An error to report once this rank has played its part, without which the others would hang. */
    public void setLateError(MpiError error) {
        lateError = error;
    }

    public @Nullable MpiError lateError() {
        return lateError;
    }

    /**
     * MPI forbids what is sent and what is received to overlap, but other Java libraries copy arrays and so their users
     * get away with it. Such a call sends from a copy, which is made each time that it starts.
     */
    public void separateBuffers(BlockPool pool) {
        if (!inPlace && send.overlaps(receive)) {
            if (copy == null) {
                copy = new PackedCopy(pool);
            }
            send.moveTo(copy, copying);
        }
    }

    /** Whether it runs the program's own code, or has a buffer that only one thread may touch. */
    public boolean needsCallersThread() {
        return (reduction != null && reduction.operator() == null)
                || Confinement.isConfined(send.buffer())
                || Confinement.isConfined(receive.buffer());
    }

    /** The run for which {@link #separateBuffers} was called is over. */
    public void dropCopy() {
        send.dropCopy();
    }

    public void setReduction(Reduction reduction) {
        this.reduction = reduction;
    }

    public void setNeighbors(Neighbors neighbors) {
        this.neighbors = neighbors;
    }

    /** Lets go of what belongs to the user. */
    public void clear() {
        dropCopy();
        send.clear();
        receive.clear();
        reduction = null;
    }

    public Teams teams() {
        return teams;
    }

    public Team team() {
        return teams.all();
    }

    public CollectiveKind kind() {
        return kind;
    }

    public int root() {
        return root;
    }

    public boolean isRoot() {
        return isRoot;
    }

    public boolean inPlace() {
        return inPlace;
    }

    public Blocks send() {
        return send;
    }

    public Blocks receive() {
        return receive;
    }

    /** How a reduceScatter divides its result. It has sizes but no buffer. */
    public Blocks shares() {
        return shares;
    }

    public Reduction reduction() {
        return Objects.requireNonNull(reduction);
    }

    public @Nullable Reduction reductionIfAny() {
        return reduction;
    }

    public Neighbors neighbors() {
        return neighbors;
    }

    /** The buffer that holds what this rank contributes to a reduction or an exchange. */
    public Blocks input() {
        return inPlace ? receive : send;
    }

    /**
     * The size on which all ranks agree, and by which an algorithm is picked: a block's for a gather, a scatter and an
     * allToAll, the whole for the rest. It is negative where no rank knows what the others send.
     */
    public long agreedBytes() {
        if (sitsOut) {
            return 0;
        }
        return switch (kind) {
            case BARRIER -> -1;
            case BCAST, ALL_REDUCE, SCAN, EX_SCAN -> receive.bytes(0);
            case GATHER, REDUCE -> isRoot ? receive.bytes(0) : send.bytes(0);
            case SCATTER -> isRoot ? send.bytes(0) : receive.bytes(0);
            case ALL_GATHER, ALL_GATHERV -> teams.isInter() ? -1 : receive.totalBytes();
            case ALL_TO_ALL -> teams.isInter() ? -1 : receive.bytes(0);
            case REDUCE_SCATTER, REDUCE_SCATTER_BLOCK -> shares.totalBytes();
            default -> -1;
        };
    }
}
