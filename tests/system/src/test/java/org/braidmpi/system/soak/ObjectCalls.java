package org.braidmpi.system.soak;

import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;

/** Objects sent and gathered, after calls in which the program's own code throws. */
final class ObjectCalls {
    private ObjectCalls() {}

    private record Unwritable(boolean error) implements Serializable {
        private Object writeReplace() {
            return raise(error);
        }
    }

    static void run(Step step) throws MPIException {
        int length = step.length(Element.LONG);
        long key = step.plan.nextLong();
        int root = step.plan.nextInt(step.size);
        Recovery.useAndFree(step.comm, step.comm.dup(), comm -> {
            comm.setErrhandler(MPI.ERRORS_RETURN);
            if (step.plan.nextBoolean()) {
                failInside(comm, step, length, root);
            }
            IntFunction<Object> value = rank -> object(key + rank, length);
            expect(value.apply(root), comm.bcastObject(step.rank == root ? value.apply(root) : null, root));
            List<Object> all = comm.allGatherObjects(value.apply(step.rank));
            for (int rank = 0; rank < step.size; rank++) {
                expect(value.apply(rank), all.get(rank));
                if (step.rank == root && rank != root) {
                    expect(value.apply(rank), comm.recvObject(rank, MPI.ANY_TAG));
                } else if (step.rank == rank && rank != root) {
                    comm.sendObject(value.apply(rank), root, rank);
                }
            }
        });
    }

    /** Only the root's code throws. Every rank must come out of each call, and in step with the others. */
    private static void failInside(Intracomm comm, Step step, int length, int root) throws MPIException {
        boolean error = step.plan.nextBoolean();
        if (step.rank == root) {
            assertThrows(
                    MPIException.class,
                    () -> comm.sendObject(List.of(new long[length], new Unwritable(error)), root, 0));
        }
        assertThrows(MPIException.class, () -> comm.bcastObject(new Unwritable(error), root));
        Op failing = Op.ofLongs((a, b) -> step.rank == root ? raise(error) : a + b, true);
        try {
            comm.allReduce(new long[length], length, MPI.LONG, failing);
        } catch (MPIException e) {
            if (Recovery.isInterruption(e)) {
                throw e;
            }
            WrongResult.unlessEqual(MPI.ERR_OP, e.getErrorClass(), "the class of " + e.getMessage());
        }
        failing.free();
    }

    private static long raise(boolean error) {
        if (error) {
            throw new StackOverflowError("injected");
        }
        throw new IllegalStateException("injected");
    }

    private static Object object(long key, int length) {
        long[] values = LongStream.range(0, length)
                .map(index -> Element.LONG.value(key, index))
                .toArray();
        return switch (Math.floorMod(key, 4)) {
            case 0 -> values;
            case 1 -> new long[][] {values, {}, null, {key}};
            case 2 -> new Object[] {"text " + key, values};
            default -> LongStream.of(values).limit(1000).boxed().toList();
        };
    }

    private static void expect(Object expected, Object found) {
        if (!Objects.deepEquals(expected, found)) {
            throw new WrongResult(
                    "an object differs from the " + expected.getClass().getSimpleName() + " that was sent");
        }
    }
}
