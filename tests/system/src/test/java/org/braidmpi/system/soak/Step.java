package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import mpi.Intracomm;
import mpi.MPIException;

/** One thread's part in a piece of the program on one communicator, and the buffers that it must check at the end. */
final class Step {
    /** The model takes eight bytes for each. */
    private static final int MOST_ELEMENTS = 1 << 17;

    final Intracomm comm;
    final int rank;
    final int size;

    /** Gives every rank the same numbers, so all must draw from it alike. */
    final SplittableRandom plan;

    /** For choices that concern no other rank. */
    final SplittableRandom own;

    final boolean usesFutures;

    private final int largestShift;
    private final List<Shape> shapes = new ArrayList<>();
    private final List<LongSupplier> checks = new ArrayList<>();

    /** No block of data has more than 2 to the power of {@code largestShift} bytes. */
    Step(Intracomm comm, long seed, int largestShift, boolean usesFutures) throws MPIException {
        this.comm = comm;
        this.largestShift = largestShift;
        this.usesFutures = usesFutures;
        rank = comm.getRank();
        size = comm.getSize();
        plan = new SplittableRandom(seed);
        own = new SplittableRandom(plan.nextLong() + rank);
    }

    /** A number of elements from the plan. Powers of two and their neighbours are likely, as limits lie there. */
    int length(Element element) {
        int shift = plan.nextInt(plan.nextInt(4) == 0 ? largestShift + 1 : Math.min(largestShift, 13));
        int most = Math.min((1 << shift) / element.bytes, MOST_ELEMENTS);
        return switch (plan.nextInt(3)) {
            case 0 -> Math.max(0, most + plan.nextInt(-1, 2));
            case 1 -> plan.nextInt(most + 1);
            default -> plan.nextInt(most / 24 + 1) * 24;
        };
    }

    /** Now and then, makes no call for long enough that requests in flight move in the background. */
    void compute() {
        if (own.nextInt(6) == 0) {
            LockSupport.parkNanos(own.nextInt(8_000_000));
        }
    }

    /** The values of one of several streams that {@code key} names. */
    static IntToLongFunction values(Element element, long key, int stream) {
        return index -> element.value(key + ((long) stream << 32), index);
    }

    Shape shape(SplittableRandom random, Element element, int elements) throws MPIException {
        Shape shape = Shape.random(random, element, elements);
        shapes.add(shape);
        return shape;
    }

    /** A buffer for {@code blocks} times {@code elements}, with a datatype of this rank's choice. */
    Data data(String what, Element element, int elements, int blocks) throws MPIException {
        return data(what, shape(own, element, elements), elements * blocks);
    }

    Data data(String what, Shape shape, int elements) {
        return checked(what, Data.random(own, shape, elements));
    }

    Data checked(String what, Data data) {
        checks.add(() -> data.verify(what));
        return data;
    }

    /** Compares every buffer with its model, and returns the bytes compared. */
    long finish() throws MPIException {
        long bytes = checks.stream().mapToLong(LongSupplier::getAsLong).sum();
        for (Shape shape : shapes) {
            shape.free();
        }
        return bytes;
    }
}
