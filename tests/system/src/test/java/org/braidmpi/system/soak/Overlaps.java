package org.braidmpi.system.soak;

import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;

/** One call that receives into memory from which it also sends. */
final class Overlaps {
    private Overlaps() {}

    static void run(Step step) throws MPIException {
        Intracomm comm = step.comm;
        Element element = Element.anyNumber(step.plan);
        Datatype type = element.type;
        int n = step.length(element);
        long key = step.plan.nextLong();
        int form = step.plan.nextInt(5);
        int blocks = form < 2 ? 1 : step.size;
        int from = step.own.nextInt(n + 1);
        int to = step.own.nextBoolean() ? from : step.own.nextInt(n + 1);
        Data data =
                step.data("overlap " + form + " from " + from + " to " + to, Shape.plain(element), (blocks + 1) * n);
        for (int block = 0; block < blocks; block++) {
            data.fill(from + block * n, n, Step.values(element, key, step.rank * step.size + block));
        }
        Object out = data.from(from, step.own.nextBoolean());
        Object in = data.from(to, step.own.nextBoolean());
        int left = (step.rank + step.size - 1) % step.size;
        switch (form) {
            case 0 -> {
                comm.sendRecv(out, n, type, (step.rank + 1) % step.size, 0, in, n, type, left, 0);
                data.expect(to, n, Step.values(element, key, left * step.size));
                // A wildcard of the next step must find nothing of this one.
                comm.barrier();
            }
            case 1 -> {
                comm.allReduce(out, in, n, type, MPI.MAX);
                data.expect(
                        to,
                        n,
                        index -> IntStream.range(0, step.size)
                                .mapToLong(rank -> Step.values(element, key, rank * step.size)
                                        .applyAsLong(index))
                                .max()
                                .orElseThrow());
            }
            case 2 -> comm.allToAll(out, n, type, in, n, type);
            case 3 -> comm.iAllToAll(out, n, type, in, n, type).waitFor();
            default -> {
                Prequest request = comm.allToAllInit(out, n, type, in, n, type);
                request.start();
                request.waitFor();
                request.free();
            }
        }
        for (int rank = 0; form >= 2 && rank < step.size; rank++) {
            data.expect(to + rank * n, n, Step.values(element, key, rank * step.size + step.rank));
        }
    }
}
