package mpi;

import static mpi.Calls.API;

import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.topology.Dims;
import org.braidmpi.runtime.topology.Grid;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a grid, numbered with the last coordinate changing fastest. */
public final class CartComm extends Intracomm {
    CartComm(@Nullable Communicator bound) {
        super(bound);
    }

    /** {@inheritDoc} */
    @Override
    public CartComm dup() throws MPIException {
        return new CartComm(call("dup", Communicators::duplicate));
    }

    /** {@inheritDoc} */
    @Override
    public CartComm iDup() throws MPIException {
        return startDup(new CartComm((Communicator) null));
    }

    /** {@inheritDoc} */
    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        return new CartComm(duplicateWith(info));
    }

    /** {@inheritDoc} */
    @Override
    public CartComm clone() {
        return Calls.unchecked(this::dup);
    }

    /** The grid's shape, and this rank's place in it. */
    public CartParms getTopo() throws MPIException {
        return call("getTopo", comm -> {
            Grid grid = Grid.of(comm);
            return new CartParms(grid.dims(), grid.periods(), grid.coords(comm.ownRank()));
        });
    }

    /** The rank at a place. A coordinate wraps round in a periodic dimension. */
    public int getRank(int[] coords) throws MPIException {
        return call("getRank", comm -> Grid.of(comm).rankAt(coords));
    }

    /** A rank's place. */
    public int[] getCoords(int rank) throws MPIException {
        return call("getCoords", comm -> Grid.of(comm).coords(rank));
    }

    /** The ranks {@code disp} steps behind and ahead in a dimension; {@link MPI#PROC_NULL} past an edge. */
    public ShiftParms shift(int direction, int disp) throws MPIException {
        return call(
                "shift",
                comm -> new ShiftParms(
                        Grid.of(comm).shift(direction, -(long) disp),
                        Grid.of(comm).shift(direction, disp)));
    }

    /** Collective. Cuts the grid into those that span the dimensions that remain. */
    public CartComm sub(boolean[] remainDims) throws MPIException {
        return call("sub", comm -> new CartComm(Grid.sub(comm, remainDims)));
    }

    /** The rank that the caller would have in such a grid, or {@link MPI#UNDEFINED}. */
    public int map(int[] dims, boolean[] periods) throws MPIException {
        return call("map", comm -> Grid.map(comm, dims, periods));
    }

    /** Fills the zeros of {@code dims}, in falling order and as evenly as can be, for a grid of so many ranks. */
    public static void createDims(int nnodes, int[] dims) throws MPIException {
        API.run(API.world("createDims"), "createDims", () -> Dims.fill(nnodes, dims));
    }
}
