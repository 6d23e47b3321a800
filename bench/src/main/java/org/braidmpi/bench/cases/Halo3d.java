package org.braidmpi.bench.cases;

import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.bench.worker.Traffic;

/**
 * The six faces of a cube, as subarray types, to the ghost layers of the neighbours. Along each axis those are the
 * ranks before and after this one. The size is about that of one face.
 */
final class Halo3d extends Case {
    private static final int FACES = 6;

    private final Traffic traffic;
    private final int inner;
    private final int edge;
    private final int[] strides;
    private final double[] cells;
    private final int[] neighbors = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    private final Datatype[] sent = new Datatype[FACES];
    private final Datatype[] received = new Datatype[FACES];
    private final Request[] requests = new Request[2 * FACES];

    Halo3d(Traffic traffic) throws MPIException {
        super(traffic);
        this.traffic = traffic;
        inner = Math.max(1, (int) Math.sqrt(traffic.size() >> 3));
        edge = inner + 2;
        strides = new int[] {edge * edge, edge, 1};
        cells = new double[Math.multiplyExact(edge * edge, edge)];
        for (int face = 0; face < FACES; face++) {
            sent[face] = plane(face / 2, ownLayer(face));
            received[face] = plane(face / 2, ghostLayer(face));
        }
    }

    private Datatype plane(int axis, int layer) throws MPIException {
        int[] subsizes = {inner, inner, inner};
        int[] starts = {1, 1, 1};
        subsizes[axis] = 1;
        starts[axis] = layer;
        Datatype plane =
                Datatype.createSubarray(new int[] {edge, edge, edge}, subsizes, starts, MPI.ORDER_C, MPI.DOUBLE);
        plane.commit();
        return plane;
    }

    private int ownLayer(int face) {
        return face % 2 == 0 ? 1 : inner;
    }

    private int ghostLayer(int face) {
        return face % 2 == 0 ? 0 : inner + 1;
    }

    @Override
    public void step() throws MPIException {
        for (int face = 0; face < FACES; face++) {
            if (traffic.isTouched()) {
                visit(face, true);
            }
            requests[face] = world.iRecv(cells, 1, received[face], neighbors[face % 2], face ^ 1);
        }
        for (int face = 0; face < FACES; face++) {
            requests[FACES + face] = world.iSend(cells, 1, sent[face], neighbors[face % 2], face);
        }
        Request.waitAll(requests);
        for (int face = 0; face < FACES && traffic.isTouched(); face++) {
            visit(face, false);
        }
    }

    /** Writes a face, or checks its ghost layer. A cell's value follows from its place in the sender's cube. */
    private void visit(int face, boolean writing) {
        int axis = face / 2;
        int row = strides[axis == 0 ? 1 : 0];
        int column = strides[axis == 2 ? 1 : 2];
        int skip = axis == 2 ? 1 : traffic.stride(Double.BYTES);
        int layer = (writing ? ownLayer(face) : ghostLayer(face)) * strides[axis];
        long key = writing
                ? traffic.keyOf(rank, 0) + layer
                : traffic.keyOf(neighbors[face % 2], 0) + (long) ownLayer(face ^ 1) * strides[axis];
        for (int i = 1; i <= inner; i++) {
            for (int j = 1; j <= inner; j += skip) {
                int at = i * row + j * column;
                if (writing) {
                    cells[layer + at] = (double) (key + at);
                } else {
                    traffic.expect(layer + at, cells[layer + at], (double) (key + at));
                }
            }
        }
    }

    @Override
    public void close() {
        for (int face = 0; face < FACES; face++) {
            sent[face].close();
            received[face].close();
        }
    }
}
