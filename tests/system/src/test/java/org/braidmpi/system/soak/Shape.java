package org.braidmpi.system.soak;

import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPIException;

/**
 * A datatype, and where its elements lie by the soak's own arithmetic.
 *
 * @param places of one item's elements in packing order; these and the extent count elements
 */
record Shape(Element element, Datatype type, int[] places, int extent, String text) {
    private static final int DEEPEST = 3;

    static Shape plain(Element element) {
        return new Shape(element, element.type, new int[] {0}, 1, element.name());
    }

    /** A committed type of which a whole number of items holds {@code elements}. */
    static Shape random(SplittableRandom random, Element element, int elements) throws MPIException {
        Shape shape = plain(element);
        for (int level = random.nextBoolean() ? 0 : random.nextInt(1, DEEPEST + 1); level > 0; level--) {
            int left = Math.max(elements, 1) / shape.size();
            int blocks = divisor(random, left);
            Shape outer = shape.nest(random, blocks, divisor(random, left / blocks));
            shape.free();
            shape = outer;
            shape.type.commit();
        }
        return shape;
    }

    private static int divisor(SplittableRandom random, int number) {
        int divisor = random.nextInt(1, random.nextInt(8) == 0 ? 200 : 9);
        while (number % divisor != 0) {
            divisor--;
        }
        return divisor;
    }

    int size() {
        return places.length;
    }

    /** Where packed element {@code index} lies. */
    int place(int index) {
        return index / places.length * extent + places[index % places.length];
    }

    /** The elements, gaps included, that this many packed ones take. */
    int span(int elements) {
        return elements / size() * extent;
    }

    void free() throws MPIException {
        if (type != element.type) {
            type.free();
        }
    }

    private Shape nest(SplittableRandom random, int blocks, int length) throws MPIException {
        boolean sparse = extent > 2 * size();
        int stride = length + (sparse ? 0 : random.nextInt(2));
        int[] starts = IntStream.range(0, blocks).map(block -> block * stride).toArray();
        int[] lengths = IntStream.range(0, blocks).map(block -> length).toArray();
        int form = random.nextInt(5);
        for (int i = form < 2 ? 0 : blocks - 1; i > 0; i--) {
            int other = random.nextInt(i + 1);
            int moved = starts[i];
            starts[i] = starts[other];
            starts[other] = moved;
        }
        int itemBytes = extent * element.bytes;
        int[] byteStarts = IntStream.of(starts).map(start -> start * itemBytes).toArray();
        Datatype nested = switch (form) {
            case 0 -> Datatype.createVector(blocks, length, stride, type);
            case 1 -> Datatype.createHVector(blocks, length, stride * itemBytes, type);
            case 2 -> Datatype.createIndexed(lengths, starts, type);
            case 3 -> Datatype.createHIndexed(lengths, byteStarts, type);
            default ->
                Datatype.createStruct(
                        lengths, byteStarts, Collections.nCopies(blocks, type).toArray(Datatype[]::new));
        };
        int perBlock = length * size();
        int[] all = IntStream.range(0, blocks * perBlock)
                .map(i -> starts[i / perBlock] * extent + place(i % perBlock))
                .toArray();
        int padding = random.nextInt(3) / 2;
        int outerExtent = ((blocks - 1) * stride + length) * extent + padding;
        if (padding > 0) {
            Datatype tight = nested;
            nested = Datatype.createResized(tight, 0, outerExtent * element.bytes);
            tight.free();
        }
        String name =
                List.of("vector", "hvector", "indexed", "hindexed", "struct").get(form);
        return new Shape(element, nested, all, outerExtent, name + "(" + blocks + " x " + length + " " + text + ")");
    }
}
