package org.braidmpi.datatype.pack;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.BufferKind.Made;
import org.braidmpi.datatype.type.Reference;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class CursorTest {
    private static final Region PACKED = Region.allocate(4 << 20);

    private final Random random = Seed.random();
    private final Cursor cursor = new Cursor();

    /** Some items of a random type in random storage, with the place of each packed byte. */
    private record Case(Reference reference, int count, long offset, int[] places, byte[] before, Made made) {
        byte[] packed() {
            byte[] packed = new byte[places.length];
            IntStream.range(0, places.length).forEach(i -> packed[i] = before[places[i]]);
            return packed;
        }

        byte[] after(byte[] incoming, int bytes) {
            byte[] after = before.clone();
            IntStream.range(0, bytes).forEach(i -> after[places[i]] = incoming[i]);
            return after;
        }

        boolean overlaps() {
            return Arrays.stream(places).distinct().count() < places.length;
        }

        Cursor bind(Cursor cursor) {
            BufferCheck.readable("buf", made.storage(), offset, count, reference.type());
            return cursor.bind(made.storage(), offset, count, reference.type());
        }
    }

    private Case randomCase(BufferKind kind) {
        boolean anyType = kind.holder() != BufferKind.Holder.ARRAY && random.nextBoolean();
        List<Type> leaves =
                anyType ? List.of(Type.BYTE, Type.INT, Type.DOUBLE, Type.SHORT_INT) : List.of(kind.element());
        int unit = random.nextInt(4) == 0 ? 1 : (int) kind.element().size();
        Reference reference = Reference.random(random, random.nextInt(4), unit, leaves);
        int count = 1 + random.nextInt(reference.map().size() < 4 && random.nextBoolean() ? 300 : 3);
        long[] bytes = reference.bytes(count);
        long offset = (7 - Math.min(0, Arrays.stream(bytes).min().orElse(0))) & -8;
        int[] places = Arrays.stream(bytes).mapToInt(at -> (int) (offset + at)).toArray();
        byte[] before = kind.randomBytes(random, (Arrays.stream(places).max().orElse(0) + 8) & -8);
        return new Case(reference, count, offset, places, before, kind.holding(before));
    }

    /** Moves the whole stream in fragments that are cut anywhere, and sometimes shuffled, while the limit wanders. */
    private void inFragments(Case test, boolean packing, int slot) {
        List<int[]> fragments = new ArrayList<>();
        int mask = random.nextBoolean() ? -8 : -1;
        for (int at = 0, length = test.places.length; at < length; ) {
            int bytes = Math.min(length - at, 8 + random.nextInt(length) & mask);
            fragments.add(new int[] {at, bytes});
            at += bytes;
        }
        if (random.nextBoolean()) {
            Collections.shuffle(fragments, random);
        }
        moveLimit(test);
        test.bind(cursor);
        for (int[] fragment : fragments) {
            moveLimit(test);
            if (random.nextInt(4) == 0) {
                test.bind(cursor).narrow(fragment[0], fragment[1]);
                move(packing, slot + fragment[0], fragment[1]);
                assertEquals(0, cursor.remaining());
                test.bind(cursor);
            } else {
                cursor.seek(fragment[0]);
                move(packing, slot + fragment[0], fragment[1]);
                assertEquals(fragment[0] + fragment[1], cursor.position());
            }
        }
    }

    private void move(boolean packing, int offset, int bytes) {
        if (packing) {
            cursor.read(PACKED, offset, bytes);
        } else {
            cursor.write(PACKED, offset, bytes);
        }
    }

    private void moveLimit(Case test) {
        if (test.made.storage() instanceof Buffer buffer && random.nextInt(6) == 0) {
            buffer.limit(random.nextInt(buffer.capacity() + 1));
        }
    }

    @Test
    void packsAndUnpacksRandomTypesInEveryKindOfStorage() {
        for (BufferKind kind : BufferKind.all()) {
            for (int round = 0; round < 80; round++) {
                Case test = randomCase(kind);
                String what = kind + ": " + test.count + " " + test.reference.text();
                int slot = random.nextBoolean() ? 0 : random.nextInt(16);
                byte[] packed = new byte[test.places.length];
                inFragments(test, true, slot);
                PACKED.bytes().get(slot, packed);
                assertArrayEquals(test.packed(), packed, what);
                if (kind.isWritable() && !test.overlaps()) {
                    byte[] incoming = kind.randomBytes(random, packed.length);
                    PACKED.bytes().put(slot, incoming);
                    inFragments(test, false, slot);
                    assertArrayEquals(
                            test.after(incoming, incoming.length),
                            test.made.bytes().get(),
                            what);
                }
            }
        }
    }

    @Test
    void copiesBetweenDifferentLayouts() {
        List<BufferKind> kinds = BufferKind.all();
        Region scratch = Region.allocate(200);
        for (int round = 0; round < 2000; round++) {
            BufferKind fromKind = kinds.get(random.nextInt(kinds.size()));
            BufferKind toKind = random.nextBoolean() ? fromKind : kinds.get(1 + random.nextInt(kinds.size() - 1));
            Case from = randomCase(fromKind);
            Case to = randomCase(toKind);
            if (toKind.isWritable() && !to.overlaps()) {
                int bytes = Math.min(from.places.length, to.places.length);
                Cursor target = to.bind(new Cursor());
                from.bind(cursor);
                moveLimit(to);
                if (round % 4 == 0) {
                    Cursor between = new Cursor().bindBytes(PACKED, 5, bytes);
                    cursor.copyTo(between, bytes, scratch);
                    between.seek(0);
                    between.copyTo(target, bytes, scratch);
                } else {
                    cursor.copyTo(target, bytes, scratch);
                }
                assertArrayEquals(
                        to.after(from.packed(), bytes), to.made.bytes().get(), fromKind + " to " + toKind);
            }
        }
    }

    @Test
    void longCopiesArriveWhole() {
        long[] values = random.longs(400_003).toArray();
        long[] spread = new long[2 * values.length];
        cursor.bind(values, 0, values.length, Type.LONG).read(PACKED, 0, 8 * values.length);
        cursor.bind(spread, 8, 1, Types.vector(values.length, 1, 2, Type.LONG)).write(PACKED, 0, 8 * values.length);
        assertTrue(IntStream.range(0, values.length)
                .allMatch(i -> spread[2 * i] == 0 && spread[2 * i + 1] == values[i]));
    }

    @Test
    void aStringsCharactersCanBeRead() {
        cursor.bind(CharBuffer.wrap("braided"), 2, 1, Types.vector(2, 2, 3, Type.CHAR))
                .read(PACKED, 0, 8);
        assertEquals("rade", PACKED.chars().subSequence(0, 4).toString());
    }

    @Test
    void nothingIsAllocatedOnceBound() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Type type = Types.indexed(new int[] {1, 2}, new int[] {5, 0}, Types.vector(4, 1, 2, Type.DOUBLE));
        Object[] buffers = {new double[200], ByteBuffer.allocateDirect(1600).limit(1000)};
        long allocated = 0;
        for (int pass = 0; pass < 2; pass++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 20_000; i++) {
                cursor.bind(buffers[i % 2], 0, 2, type).read(PACKED, 0, 192);
                cursor.seek(40);
                cursor.write(PACKED, 0, 80);
            }
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertTrue(allocated < 20_000, allocated + " bytes");
    }
}
