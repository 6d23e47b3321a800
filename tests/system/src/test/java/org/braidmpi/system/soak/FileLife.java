package org.braidmpi.system.soak;

import java.util.concurrent.ThreadLocalRandom;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** A file from opening to deletion. Each rank writes its part in one of several ways, and reads its neighbour's. */
final class FileLife {
    static final String PREFIX = "soak-";

    private FileLife() {}

    static void run(Step step) throws MPIException {
        Element element = Element.any(step.plan);
        int length = step.length(element);
        long key = step.plan.nextLong();
        int form = step.plan.nextInt(5);
        int next = (step.rank + 1) % step.size;
        // The parts of a split communicator follow one plan, so its name comes from elsewhere.
        String name = PREFIX + step.comm.bcast(ThreadLocalRandom.current().nextLong(), 0);
        Data out = buffer(step, "the source of a write", element, length)
                .fill(0, length, Step.values(element, key, step.rank));
        Data in = buffer(step, "a read after write " + form, element, length)
                .expect(0, length, Step.values(element, key, next));
        int count = out.count(length);
        Datatype interleaved = Datatype.createResized(element.type, 0, step.size * element.bytes);
        interleaved.commit();
        try (mpi.File file =
                new mpi.File(step.comm, name, MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE)) {
            long own = (long) step.rank * length * element.bytes;
            switch (form) {
                case 0 -> file.writeAt(own, out.buffer, count, out.type());
                case 1 -> file.writeAtAll(own, out.buffer, count, out.type());
                case 2 -> file.iWriteAt(own, out.buffer, count, out.type()).waitFor();
                case 3 -> file.writeOrdered(out.buffer, count, out.type());
                default -> {
                    file.setView((long) step.rank * element.bytes, element.type, interleaved, "native");
                    file.writeAll(out.buffer, count, out.type());
                    file.setView((long) next * element.bytes, element.type, interleaved, "native");
                }
            }
            file.sync();
            step.comm.barrier();
            file.sync();
            long theirs = form == 4 ? 0 : (long) next * length * element.bytes;
            file.readAtAll(theirs, in.buffer, in.count(length), in.type());
            WrongResult.unlessEqual((long) step.size * length * element.bytes, file.getSize(), "the size of a file");
        }
        interleaved.free();
    }

    /** A file holds a buffer's bytes as they lie, so all ranks must use one byte order. */
    private static Data buffer(Step step, String what, Element element, int length) throws MPIException {
        return step.checked(what, Data.inNativeOrder(step.own, step.shape(step.own, element, length), length));
    }
}
