package org.braidmpi.datatype.type;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.type.Reference.Element;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

/** Random nested types against their naive type maps. */
class TypePropertiesTest {
    private static final List<Type> LEAVES = List.of(
            Type.BYTE, Type.SHORT, Type.INT, Type.FLOAT, Type.DOUBLE, Type.SHORT_INT, Type.DOUBLE_INT, Type.INT2);

    private final Random random = Seed.random();

    private void forManyTypes(Consumer<Reference> property) {
        for (int i = 0; i < 1500; i++) {
            Reference reference = Reference.random(random, 1 + i % 4, 1, LEAVES);
            try {
                property.accept(reference);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(reference.text(), e);
            }
        }
    }

    /** The displacement of each of some packed bytes, as {@link Runs} finds them. */
    static long[] walk(Type type, long from, int bytes) {
        long[] found = new long[bytes];
        if (bytes > 0) {
            Runs runs = new Runs().start(type, 0);
            runs.seek(from);
            for (int i = 0; i < bytes; i++) {
                found[i] = runs.offset();
                runs.advance(1);
            }
        }
        return found;
    }

    @Test
    void sizesAndBounds() {
        forManyTypes(reference -> {
            Type type = reference.type();
            assertEquals(reference.bytes(1).length, type.size());
            assertEquals(List.of(reference.lb(), reference.ub()), List.of(type.lb(), type.ub()));
            for (int count = 1; count <= 3 && type.size() > 0; count++) {
                long[] bytes = reference.bytes(count);
                assertEquals(Arrays.stream(bytes).min().orElseThrow(), type.lowestByte(count));
                assertEquals(Arrays.stream(bytes).max().orElseThrow() + 1, type.highestByte(count));
                assertEquals(
                        IntStream.range(1, bytes.length).allMatch(i -> bytes[i] > bytes[i - 1]),
                        type.isAscending(count));
                assertEquals(
                        IntStream.range(1, bytes.length).allMatch(i -> bytes[i] == bytes[i - 1] + 1),
                        type.isOneRun(count));
            }
        });
    }

    @Test
    void runsFromAnyByte() {
        forManyTypes(reference -> {
            long[] bytes = reference.bytes(3);
            for (int from : new int[] {0, random.nextInt(bytes.length + 1)}) {
                assertArrayEquals(
                        Arrays.copyOfRange(bytes, from, bytes.length),
                        walk(reference.type(), from, bytes.length - from));
            }
        });
    }

    @Test
    void elementsOfPartialMessages() {
        forManyTypes(reference -> {
            Type type = reference.type();
            ScalarWidths scalars = new ScalarWidths(type);
            long bytes = 0;
            for (int i = 0; i < 2 * reference.map().size(); i++) {
                int width = reference.map().get(i % reference.map().size()).width();
                assertEquals(i, type.elementsIn(bytes));
                assertEquals(bytes, type.bytesOfElements(i));
                if (width > 1) {
                    assertEquals(-1, type.elementsIn(bytes + 1));
                    assertEquals(bytes, scalars.floor(bytes + 1));
                }
                assertEquals(bytes + width, scalars.ceiling(bytes + 1));
                bytes += width;
            }
        });
    }

    @Test
    void reversingTurnsEachScalar() {
        Region region = Region.allocate(1 << 20);
        forManyTypes(reference -> {
            byte[] before = new byte[(int) reference.type().size()];
            random.nextBytes(before);
            region.bytes().put(3, before);
            new ScalarWidths(reference.type()).reverse(2L * before.length, region, 3, before.length);
            int at = 0;
            for (Element element : reference.map()) {
                for (int i = 0; i < element.width(); i++) {
                    assertEquals(
                            before[at + element.width() - 1 - i], region.bytes().get(3 + at + i));
                }
                at += element.width();
            }
        });
    }

    @Test
    void theWireFormKeepsLayoutAndBounds() {
        forManyTypes(reference -> {
            Type type = reference.type();
            Type copy = TypeCodec.decode(ByteBuffer.wrap(TypeCodec.encode(type)));
            assertEquals(
                    List.of(type.lb(), type.ub(), type.trueLb(), type.trueExtent()),
                    List.of(copy.lb(), copy.ub(), copy.trueLb(), copy.trueExtent()));
            assertSame(type.madeOf(), copy.madeOf());
            assertArrayEquals(reference.bytes(2), walk(copy, 0, 2 * (int) copy.size()));
        });
    }

    @Test
    void aDamagedWireFormIsRefusedOrStaysWithinItsBounds() {
        forManyTypes(reference -> {
            byte[] whole = TypeCodec.encode(reference.type());
            assertThrows(
                    MpiError.class, () -> TypeCodec.decode(ByteBuffer.wrap(whole, 0, random.nextInt(whole.length))));
            byte[] form = whole.clone();
            form[random.nextInt(form.length)] = (byte) random.nextInt();
            form[random.nextInt(form.length)] = (byte) random.nextInt();
            try {
                Type type = TypeCodec.decode(ByteBuffer.wrap(form));
                for (long at : walk(type, 0, (int) Math.min(type.size(), 2000))) {
                    assertTrue(at >= type.lowestByte(1) && at < type.highestByte(1));
                }
            } catch (MpiError refused) {
                assertEquals(ErrorClass.TYPE, refused.errorClass());
            }
        });
    }

    @Test
    void subarraysAndDarraysPickTheirCells() {
        for (int round = 0; round < 500; round++) {
            int[] sizes = random.ints(1 + round % 3, 1, 9).toArray();
            int order = random.nextInt(2);
            int[] box =
                    Arrays.stream(sizes).map(size -> random.nextInt(size + 1)).toArray();
            int[] starts = IntStream.range(0, sizes.length)
                    .map(d -> random.nextInt(sizes[d] - box[d] + 1))
                    .toArray();
            assertCells(
                    ArrayTypes.subarray(sizes, box, starts, order, Type.INT),
                    sizes,
                    order,
                    (d, i) -> i >= starts[d] && i < starts[d] + box[d]);

            int[] how = random.ints(sizes.length, 0, 3).toArray();
            int[] grid = Arrays.stream(how)
                    .map(h -> h == ArrayTypes.DISTRIBUTE_NONE ? 1 : random.nextInt(1, 4))
                    .toArray();
            int[] place = Arrays.stream(grid).map(random::nextInt).toArray();
            int[] given = new int[sizes.length];
            int[] block = new int[sizes.length];
            int size = 1;
            int rank = 0;
            for (int d = 0; d < sizes.length; d++) {
                int usual = how[d] == ArrayTypes.DISTRIBUTE_CYCLIC ? 1 : (sizes[d] + grid[d] - 1) / grid[d];
                block[d] = usual + random.nextInt(3);
                given[d] = block[d] == usual ? ArrayTypes.DEFAULT_BLOCK : block[d];
                size *= grid[d];
                rank = rank * grid[d] + place[d];
            }
            assertCells(
                    ArrayTypes.darray(size, rank, sizes, how, given, grid, order, Type.INT),
                    sizes,
                    order,
                    (d, i) -> i / block[d] % grid[d] == place[d]);
        }
    }

    private static void assertCells(
            Type type, int[] sizes, int order, java.util.function.BiPredicate<Integer, Integer> owns) {
        int cells = Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
        List<Long> expected = new ArrayList<>();
        for (int cell = 0; cell < cells; cell++) {
            boolean mine = true;
            int rest = cell;
            for (int step = 0; step < sizes.length; step++) {
                int d = order == ArrayTypes.ORDER_FORTRAN ? step : sizes.length - 1 - step;
                mine &= owns.test(d, rest % sizes[d]);
                rest /= sizes[d];
            }
            for (int i = 0; mine && i < 4; i++) {
                expected.add(4L * cell + i);
            }
        }
        assertEquals(
                expected,
                Arrays.stream(walk(type, 0, (int) type.size())).boxed().toList());
        assertEquals(List.of(0L, 4L * cells), List.of(type.lb(), type.extent()));
    }
}
