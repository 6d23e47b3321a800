package org.braidmpi.bench.cases;

import java.util.Objects;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;

/**
 * A collective write in which the ranks' pieces of 64 bytes take turns. The size is what one rank writes. The file
 * lies in the working directory, is written over in every step, and is never synced.
 */
final class FileWrite extends Case {
    private static final int PIECE_BYTES = 64;

    private final Payload out;
    private final Payload in;
    private final File file;

    FileWrite(Traffic traffic) throws MPIException {
        super(traffic);
        out = traffic.newPayload(traffic.size(), 1);
        in = traffic.newPayload(traffic.size(), 1);
        long[] pid = {ProcessHandle.current().pid()};
        world.bcast(pid, 1, MPI.LONG, 0);
        file = new File(world, "braid-bench-" + pid[0], MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        try (Datatype piece =
                        Datatype.createContiguous(out.isDoubles ? PIECE_BYTES / Double.BYTES : PIECE_BYTES, type);
                Datatype tile = Datatype.createResized(piece, 0, ranks * PIECE_BYTES)) {
            tile.commit();
            file.setView((long) rank * PIECE_BYTES, type, tile, "native");
        }
    }

    @Override
    public void step() throws MPIException {
        out.write(0, 0);
        file.writeAtAll(0, out.data, out.count, type);
    }

    @Override
    public void close() throws MPIException {
        file.readAt(0, in.data, in.count, type);
        file.close();
        if (!Objects.deepEquals(in.data, out.data)) {
            throw new IllegalStateException("the file does not hold what rank " + rank + " wrote last");
        }
    }
}
