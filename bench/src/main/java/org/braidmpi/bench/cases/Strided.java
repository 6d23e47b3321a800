package org.braidmpi.bench.cases;

import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/**
 * Ping-pong of a column of a two-column array of blocks, strided at both ends. Both columns go in turn, so that every
 * element can be checked. The size is that of one column, and the figure is the time of one column one way.
 */
final class Strided extends Case {
    private final Datatype[] columns = new Datatype[2];
    private final Payload out;
    private final Payload in;
    private final int partner;

    /** {@code block} is in doubles. */
    Strided(Traffic traffic, int block) throws MPIException {
        super(traffic);
        int blockBytes = block * Double.BYTES;
        int rows = (traffic.size() + blockBytes - 1) / blockBytes;
        out = traffic.newPayload(2 * rows * blockBytes, 1);
        in = traffic.newPayload(2 * rows * blockBytes, 1);
        partner = traffic.partner();
        try (Datatype vector = Datatype.createVector(rows, block, 2 * block, MPI.DOUBLE)) {
            for (int i = 0; i < columns.length; i++) {
                columns[i] = Datatype.createHIndexed(new int[] {1}, new int[] {i * blockBytes}, vector);
                columns[i].commit();
            }
        }
    }

    @Override
    public int operationsPerStep() {
        return 2 * columns.length;
    }

    @Override
    public void step() throws MPIException {
        if (partner < 0) {
            return;
        }
        out.write(0, 0);
        for (Datatype column : columns) {
            if (partner > rank) {
                world.send(out.data, 1, column, partner, 0);
                world.recv(in.data, 1, column, partner, 0);
            } else {
                world.recv(in.data, 1, column, partner, 0);
                world.send(out.data, 1, column, partner, 0);
            }
        }
        in.read(0, partner, 0);
    }

    @Override
    public void close() {
        for (Datatype column : columns) {
            column.close();
        }
    }
}
