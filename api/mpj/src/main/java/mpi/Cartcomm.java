package mpi;

import static mpi.Calls.API;

import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.topology.Dims;
import org.braidmpi.runtime.topology.Grid;

/** A communicator whose ranks form a grid, numbered with the last coordinate changing fastest. */
public class Cartcomm extends Intracomm {
    Cartcomm(Communicator bound) {
        super(bound);
    }

    @Override
    public Object clone() throws MPIException {
        return super.clone();
    }

    @Override
    Comm wrap(Communicator duplicate) {
        return new Cartcomm(duplicate);
    }

    /** The rank at a place. A coordinate wraps round in a periodic dimension. */
    public int Rank(int[] coords) throws MPIException {
        return call("Rank", comm -> Grid.of(comm).rankAt(coords));
    }

    /** A rank's place. */
    public int[] Coords(int rank) throws MPIException {
        return call("Coords", comm -> Grid.of(comm).coords(rank));
    }

    /** The ranks {@code disp} steps behind and ahead in a dimension. */
    public ShiftParms Shift(int direction, int disp) throws MPIException {
        return call("Shift", comm -> {
            Grid grid = Grid.of(comm);
            return new ShiftParms(
                    Codes.shown(grid.shift(direction, -(long) disp)), Codes.shown(grid.shift(direction, disp)));
        });
    }

    /** Collective. Cuts the grid into those that span the dimensions that remain. */
    public Cartcomm Sub(boolean[] remainDims) throws MPIException {
        return new Cartcomm(call("Sub", comm -> Grid.sub(comm, remainDims)));
    }

    /** The rank that the caller would have in such a grid, or {@link MPI#UNDEFINED}. */
    public int Map(int[] dims, boolean[] periods) throws MPIException {
        return call("Map", comm -> Codes.shown(Grid.map(comm, dims, periods)));
    }

    /** The grid's shape, and this rank's place in it. */
    public CartParms Get() throws MPIException {
        return call("Get", comm -> {
            Grid grid = Grid.of(comm);
            return new CartParms(grid.dims().clone(), grid.periods().clone(), grid.coords(comm.ownRank()));
        });
    }

    @Override
    public int Topo_test() throws MPIException {
        resolve("Topo_test");
        return MPI.CART;
    }

    /** Fills the zeros of {@code dims}, in falling order and as evenly as can be, for a grid of so many ranks. */
    public static void Dims_create(int nnodes, int[] dims) throws MPIException {
        API.local("Dims_create", () -> {
            Dims.fill(nnodes, dims);
            return dims;
        });
    }
}
