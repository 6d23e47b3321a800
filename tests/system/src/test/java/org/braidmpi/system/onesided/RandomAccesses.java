package org.braidmpi.system.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.testing.Seed;

/**
 * Random puts, gets and accumulates, with random datatypes and storage on both sides, against a model. Each origin has
 * a slab of its own at every target, itself included.
 */
final class RandomAccesses {
    private static final long UNTOUCHED = 0x5555_5555_5555_5555L;

    private final Longs w;
    private final Random random;
    private final int slab;
    private final long[][] model;

    /** {@code count} items of a type, and the index of each of their longs in packing order. */
    private record Shape(Datatype type, int count, int[] indexes, int span) {}

    /** An origin's storage, and the same longs for the test to read and write. */
    private record Origin(Object storage, LongBuffer longs) {}

    RandomAccesses(Longs w) {
        this.w = w;
        random = Seed.random(w.rank);
        slab = w.length / w.size;
        model = new long[w.size][slab];
    }

    void run(int steps) throws MPIException {
        w.win.lockAll(0);
        for (int step = 0; step < steps; step++) {
            step(random.nextInt(w.size));
        }
        w.win.unlockAll();
        w.barrier();
        long[] expected = new long[w.size * slab];
        MPI.COMM_WORLD.allToAll(
                Arrays.stream(model).flatMapToLong(Arrays::stream).toArray(), slab, MPI.LONG, expected, slab, MPI.LONG);
        assertEquals(LongBuffer.wrap(expected), w.own.slice(0, expected.length));
    }

    private void step(int target) throws MPIException {
        int longs = 1 + random.nextInt(random.nextBoolean() ? 4 : random.nextBoolean() ? 100 : slab / 3 - 1);
        Shape there = shape(longs);
        Shape here = shape(longs);
        Shape back = shape(longs);
        int start = random.nextInt(slab - there.span + 1);
        long at = w.at(target, w.rank * slab + start);
        Origin values = origin(here.span);
        Origin result = origin(back.span);
        long[] expected = new long[back.span];
        Arrays.fill(expected, UNTOUCHED);
        int what = random.nextInt(4);
        boolean fetches = what == 1 || what == 3;
        for (int i = 0; i < longs; i++) {
            long value = random.nextLong();
            values.longs.put(here.indexes[i], value);
            int index = start + there.indexes[i];
            expected[back.indexes[i]] = fetches ? model[target][index] : UNTOUCHED;
            model[target][index] = what == 0 ? value : model[target][index] + (what == 1 ? 0 : value);
        }
        if (random.nextBoolean()) {
            start(what, values.storage, here, result.storage, back, target, at, there);
            w.win.flushLocal(target);
        } else {
            request(what, values.storage, here, result.storage, back, target, at, there)
                    .waitFor();
        }
        values.longs.put(0, new long[here.span]);
        assertEquals(LongBuffer.wrap(expected), result.longs, "access " + what + " of " + longs + " to " + there.type);
        w.win.flush(target);
    }

    private void start(int what, Object values, Shape here, Object result, Shape back, int rank, long at, Shape there)
            throws MPIException {
        switch (what) {
            case 0 -> w.win.put(values, here.count, here.type, rank, at, there.count, there.type);
            case 1 -> w.win.get(result, back.count, back.type, rank, at, there.count, there.type);
            case 2 -> w.win.accumulate(values, here.count, here.type, rank, at, there.count, there.type, MPI.SUM);
            default ->
                w.win.getAccumulate(
                        values,
                        here.count,
                        here.type,
                        result,
                        back.count,
                        back.type,
                        rank,
                        at,
                        there.count,
                        there.type,
                        MPI.SUM);
        }
    }

    private Request request(
            int what, Object values, Shape here, Object result, Shape back, int rank, long at, Shape there)
            throws MPIException {
        return switch (what) {
            case 0 -> w.win.rPut(values, here.count, here.type, rank, at, there.count, there.type);
            case 1 -> w.win.rGet(result, back.count, back.type, rank, at, there.count, there.type);
            case 2 -> w.win.rAccumulate(values, here.count, here.type, rank, at, there.count, there.type, MPI.SUM);
            default ->
                w.win.rGetAccumulate(
                        values,
                        here.count,
                        here.type,
                        result,
                        back.count,
                        back.type,
                        rank,
                        at,
                        there.count,
                        there.type,
                        MPI.SUM);
        };
    }

    private Shape shape(int longs) throws MPIException {
        int[] indexes = IntStream.range(0, longs).toArray();
        int[] ones = new int[longs];
        Arrays.fill(ones, 1);
        int count = 1;
        Datatype type;
        switch (random.nextInt(6)) {
            case 0 -> {
                Arrays.setAll(indexes, i -> 3 * i);
                type = Datatype.createVector(longs, 1, 3, MPI.LONG);
            }
            case 1 -> {
                Arrays.setAll(indexes, i -> 2 * i);
                type = Datatype.createResized(MPI.LONG, 0, 2 * Long.BYTES);
                count = longs;
            }
            case 2 -> {
                Arrays.setAll(indexes, i -> 2 * (longs - 1 - i) + random.nextInt(2));
                type = Datatype.createIndexed(ones, indexes, MPI.LONG);
            }
            case 3 -> {
                Arrays.setAll(indexes, i -> i + 2);
                type = Datatype.createIndexed(new int[] {longs}, new int[] {2}, MPI.LONG);
            }
            default -> {
                return new Shape(MPI.LONG, longs, indexes, longs);
            }
        }
        type.commit();
        return new Shape(type, count, indexes, Arrays.stream(indexes).max().orElseThrow() + 1);
    }

    private Origin origin(int length) {
        long[] array = new long[length];
        Arrays.fill(array, UNTOUCHED);
        int sort = random.nextInt(4);
        if (sort < 2) {
            return new Origin(sort == 0 ? array : LongBuffer.wrap(array), LongBuffer.wrap(array));
        }
        ByteBuffer bytes = Longs.direct(length * Long.BYTES);
        LongBuffer view = bytes.asLongBuffer().put(0, array);
        Buffer storage = sort == 2 ? bytes : view.duplicate();
        // MPI ignores the limit.
        return new Origin(storage.limit(random.nextBoolean() ? 0 : storage.capacity()), view);
    }
}
