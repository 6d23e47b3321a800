package org.braidmpi.runtime.topology;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Topology;
import org.jspecify.annotations.Nullable;

/** A Cartesian topology, numbered with the last coordinate changing fastest. */
public final class Grid implements Topology {
    private final int[] dims;
    private final boolean[] periods;
    private final int size;
    private final int ownRank;
    private final Neighbors neighbors;

    private Grid(int[] dims, boolean[] periods, Communicator comm) {
        this.dims = dims.clone();
        this.periods = Arrays.copyOf(periods, dims.length);
        size = comm.local().size();
        ownRank = comm.ownRank();
        int[] around = new int[2 * dims.length];
        Arrays.setAll(around, i -> shift(i / 2, i % 2 == 0 ? -1 : 1));
        neighbors = new Neighbors(around, around, true);
    }

    /** Collective. The ranks beyond the grid get null. */
    public static @Nullable Communicator create(Communicator parent, int[] dims, boolean[] periods) {
        int own = map(parent, dims, periods);
        return attach(Communicators.split(parent, own == Group.UNDEFINED ? own : 0, 0), dims, periods);
    }

    /** Collective. A grid of all the parent's ranks, in which a 0 among the lengths is chosen to fit. */
    public static Communicator ofAll(Communicator parent, int @Nullable [] shape, boolean @Nullable [] periodic) {
        int[] dims = Arguments.given("shape", shape).clone();
        boolean[] periods = Arguments.given("periodic", periodic);
        int size = parent.local().size();
        long fixed = Arrays.stream(dims)
                .filter(length -> length != 0)
                .asLongStream()
                .reduce(1, (a, b) -> b < 0 ? 0 : Math.min(a * b, Integer.MAX_VALUE));
        if (dims.length == 0
                || fixed == 0
                || size % fixed != 0
                || (fixed != size && Arrays.stream(dims).allMatch(length -> length > 0))) {
            throw new MpiError(
                    ErrorClass.DIMS,
                    "shape is " + Arrays.toString(dims) + ", but must make a grid of " + size + " ranks");
        } else if (periods.length != dims.length) {
            throw new MpiError(
                    ErrorClass.ARG, "periodic has " + periods.length + " entries, but shape has " + dims.length);
        }
        Dims.fill(size, dims);
        return Objects.requireNonNull(attach(Communicators.sibling(parent), dims, periods));
    }

    private static @Nullable Communicator attach(@Nullable Communicator comm, int[] dims, boolean[] periods) {
        if (comm != null) {
            comm.setTopology(new Grid(dims, periods, comm));
        }
        return comm;
    }

    /** The rank that the caller would have in such a grid, or {@link Group#UNDEFINED}. */
    public static int map(Communicator comm, int[] dims, boolean[] periods) {
        Arguments.requireLength(
                "periods", Arguments.given("periods", periods).length, Arguments.given("dims", dims).length);
        long cells = 1;
        for (int i = 0; i < dims.length; i++) {
            if (dims[i] <= 0) {
                throw new MpiError(ErrorClass.DIMS, "dims[" + i + "] is " + dims[i] + ", but must be positive");
            }
            cells *= dims[i];
            if (cells > comm.local().size()) {
                throw new MpiError(
                        ErrorClass.ARG,
                        "dims is " + Arrays.toString(dims) + ", but " + comm + " has only "
                                + comm.local().size() + " ranks");
            }
        }
        return comm.ownRank() < cells ? comm.ownRank() : Group.UNDEFINED;
    }

    public static Grid of(Communicator comm) {
        if (comm.topology() instanceof Grid grid) {
            return grid;
        }
        throw new MpiError(ErrorClass.TOPOLOGY, comm + " is not a grid");
    }

    /** Collective. Cuts the grid into those that span the dimensions that remain. */
    public static Communicator sub(Communicator parent, boolean[] remain) {
        Grid grid = of(parent);
        Arguments.requireLength("remainDims", Arguments.given("remainDims", remain).length, grid.dims.length);
        int[] own = grid.coords(grid.ownRank);
        int[] dims = new int[own.length];
        boolean[] periods = new boolean[own.length];
        int kept = 0;
        int color = 0;
        for (int i = 0; i < own.length; i++) {
            if (remain[i]) {
                dims[kept] = grid.dims[i];
                periods[kept++] = grid.periods[i];
            } else {
                color = color * grid.dims[i] + own[i];
            }
        }
        return Objects.requireNonNull(
                attach(Communicators.split(parent, color, 0), Arrays.copyOf(dims, kept), periods));
    }

    public int[] dims() {
        return dims;
    }

    public boolean[] periods() {
        return periods;
    }

    @Override
    public Neighbors neighbors() {
        return neighbors;
    }

    public int[] coords(int rank) {
        if (rank < 0 || rank >= size) {
            throw Arguments.outOfRange(ErrorClass.RANK, "rank", rank, "the grid has ranks", size);
        }
        int[] coords = new int[dims.length];
        int rest = rank;
        for (int i = dims.length - 1; i >= 0; i--) {
            coords[i] = rest % dims[i];
            rest /= dims[i];
        }
        return coords;
    }

    /** A coordinate wraps round in a periodic dimension. */
    public int rankAt(int[] coords) {
        Arguments.entries("coords", coords, dims.length);
        int rank = 0;
        for (int i = 0; i < dims.length; i++) {
            if (isOutside(i, coords[i])) {
                throw Arguments.outOfRange(
                        ErrorClass.ARG,
                        "coords[" + i + "]",
                        coords[i],
                        "that dimension is not periodic and has places",
                        dims[i]);
            }
            rank = rank * dims[i] + Math.floorMod(coords[i], dims[i]);
        }
        return rank;
    }

    /** The rank so many steps from this one, or PROC_NULL past an edge. */
    public int shift(int direction, long steps) {
        if (direction < 0 || direction >= dims.length) {
            throw Arguments.outOfRange(ErrorClass.DIMS, "direction", direction, "the grid has dimensions", dims.length);
        }
        int[] coords = coords(ownRank);
        long target = coords[direction] + steps;
        coords[direction] = Math.floorMod(target, dims[direction]);
        return isOutside(direction, target) ? Communicator.PROC_NULL : rankAt(coords);
    }

    private boolean isOutside(int dimension, long coord) {
        return !periods[dimension] && (coord < 0 || coord >= dims[dimension]);
    }
}
