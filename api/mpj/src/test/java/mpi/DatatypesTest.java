package mpi;

import static mpi.Jobs.assertRefused;
import static mpi.Jobs.ints;
import static mpi.Jobs.next;
import static mpi.Jobs.previous;
import static mpi.Jobs.rank;
import static mpi.Jobs.size;
import static mpi.Jobs.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.stream.IntStream;
import mpjbuf.Buffer;
import mpjbuf.BufferFactory;
import mpjbuf.RawBuffer;
import org.junit.jupiter.api.Test;

class DatatypesTest {
    /** Sends two items from offset 4 of the numbers from 1 on, and receives them as plain elements and back again. */
    private static void assertSelects(Element e, Datatype type, int lb, int ub, int... places) {
        type.Commit();
        assertArrayEquals(ints(places.length, lb, ub, ub - lb), ints(type.Size(), type.Lb(), type.Ub(), type.Extent()));
        int[] picked = IntStream.range(0, 2 * places.length)
                .map(i -> 5 + places[i % places.length] + i / places.length * (ub - lb))
                .toArray();
        Object flat = e.blank(picked.length);
        world().Sendrecv(
                        e.of(IntStream.rangeClosed(1, 40).toArray()),
                        4,
                        2,
                        type,
                        next(),
                        0,
                        flat,
                        0,
                        picked.length,
                        e.type(),
                        previous(),
                        0);
        e.assertHolds(flat, picked);
        Object spread = e.blank(40);
        Status status =
                world().Sendrecv(flat, 0, picked.length, e.type(), next(), 0, spread, 4, 2, type, previous(), 0);
        e.assertHolds(
                spread,
                IntStream.rangeClosed(1, 40)
                        .map(i -> IntStream.of(picked).anyMatch(p -> p == i) ? i : 0)
                        .toArray());
        assertEquals(2, status.Get_count(type));
        type.free();
    }

    @Test
    void everyConstructorCountsElements() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Datatype one = e.type();
                Datatype two = Datatype.Contiguous(2, one);
                assertSelects(e, two, 0, 2, 0, 1);
                assertSelects(e, Datatype.Vector(2, 1, 3, two), 0, 8, 0, 1, 6, 7);
                assertSelects(e, Datatype.Vector(2, 1, -2, one), -2, 1, 0, -2);
                assertSelects(e, Datatype.Hvector(2, 1, 3, two), 0, 5, 0, 1, 3, 4);
                assertSelects(e, Datatype.Indexed(ints(1, 1), ints(3, 1), two), 2, 8, 6, 7, 2, 3);
                assertSelects(e, Datatype.Hindexed(ints(1, 1), ints(3, 1), two), 1, 5, 3, 4, 1, 2);
                assertSelects(e, Datatype.Struct(ints(1, 1), ints(0, 4), new Datatype[] {two, one}), 0, 5, 0, 1, 4);
                Datatype marked = Datatype.Struct(ints(1, 2, 1), ints(-1, 1, 6), new Datatype[] {MPI.LB, one, MPI.UB});
                assertSelects(e, marked, -1, 6, 1, 2);
                assertSelects(e, Datatype.Contiguous(2, marked), -1, 13, 1, 2, 8, 9);
            }
        });
    }

    @Test
    void queriesNeedNoInit() {
        assertArrayEquals(
                ints(8, 8, 8, 1),
                ints(MPI.DOUBLE.getType(), MPI.DOUBLE.baseType, MPI.DOUBLE.getByteSize(), MPI.DOUBLE.Extent()));
        assertArrayEquals(
                ints(5, 4, 2, 0), ints(MPI.INT2.getType(), MPI.INT2.getByteSize(), MPI.INT2.Size(), MPI.UB.Size()));
    }

    @Test
    void badArgumentsAreNamed() {
        Jobs.run(1, () -> {
            assertRefused(
                    "types[1] is made of LONG",
                    () -> Datatype.Struct(ints(1, 1), ints(0, 1), new Datatype[] {MPI.INT, MPI.LONG}));
            assertRefused("-1", () -> Datatype.Contiguous(-1, MPI.INT));
            assertRefused("oldtype is MPI.NULL", () -> Datatype.Contiguous(1, MPI.NULL));
        });
    }

    @Test
    void aBufferIsPackedSentAndUnpacked() {
        Jobs.atEachSize(() -> {
            RawBuffer room = BufferFactory.create(64 + MPI.SEND_OVERHEAD);
            Buffer out = new Buffer(room, MPI.SEND_OVERHEAD, 64 + MPI.SEND_OVERHEAD);
            assertSame(room, out.getStaticBuffer());
            assertEquals(64, room.getCapacity());
            for (boolean passesPositions : new boolean[] {true, false}) {
                out.clear();
                int position = 0;
                for (Element e : Element.ALL) {
                    position = world().Pack(
                                    e.of(9, rank() + 1, 9, 2),
                                    1,
                                    1,
                                    Datatype.Vector(2, 1, 2, e.type()),
                                    out,
                                    passesPositions ? position : 0);
                }
                assertEquals(position, out.getSize());
                out.commit();
                Buffer in = new Buffer(8);
                Request send = world().Isend(out, 0, position, MPI.PACKED, next(), 0);
                Status status = world().Recv(in, 0, position, MPI.PACKED, previous(), 0);
                assertEquals(in.getSize(), status.Get_count(MPI.PACKED));
                send.Wait();
                assertUnpacks(in, passesPositions, previous());
                world().Sendrecv_replace(in, 0, 1, MPI.PACKED, previous(), 0, next(), 0);
                assertUnpacks(in, passesPositions, rank());
                world().Bcast(in, 0, 1, MPI.PACKED, size() - 1);
                assertUnpacks(in, passesPositions, size() - 1);
            }
            out.free();
            assertEquals(0, out.getSize());
            BufferFactory.destroy(room);
        });
    }

    @Test
    void aBufferGrowsToALongMessage() {
        Jobs.atEachSize(() -> {
            int[] numbers = IntStream.range(0, 300_000).map(i -> i + rank()).toArray();
            Buffer packed = new Buffer(8);
            world().Pack(numbers, 1, numbers.length - 1, MPI.INT, packed, 0);
            Buffer in = new Buffer(8);
            world().Sendrecv(packed, 0, 1, MPI.PACKED, next(), 0, in, 0, 1, MPI.PACKED, previous(), 0);
            world().Unpack(in, 0, numbers, 1, numbers.length - 1, MPI.INT);
            assertArrayEquals(
                    IntStream.range(0, 300_000)
                            .map(i -> i == 0 ? rank() : i + previous())
                            .toArray(),
                    numbers);
        });
    }

    private static void assertUnpacks(Buffer in, boolean passesPositions, int packer) {
        int position = 0;
        for (Element e : Element.ALL) {
            Object items = e.blank(4);
            position = world().Unpack(in, passesPositions ? position : 0, items, 2, 2, e.type());
            e.assertHolds(items, 0, 0, packer + 1, 2);
        }
        int end = position;
        assertRefused("inbuf has", () -> world().Unpack(in, end, new int[1], 0, 1, MPI.INT));
    }

    @Test
    void mpiJavaPacksIntoBytes() {
        Jobs.atEachSize(() -> {
            byte[] bytes = new byte[world().Pack_size(2, MPI.INT) + world().Pack_size(1, MPI.DOUBLE2)];
            assertEquals(8, world().Pack(ints(9, rank(), 2), 1, 2, MPI.INT, bytes, 0));
            assertEquals(24, world().Pack(new double[] {9, 1.5, 2.5}, 1, 1, MPI.DOUBLE2, bytes, 8));
            world().Sendrecv_replace(bytes, 0, bytes.length, MPI.PACKED, next(), 0, previous(), 0);
            int[] whole = new int[3];
            double[] parts = new double[3];
            assertEquals(
                    24, world().Unpack(bytes, world().Unpack(bytes, 0, whole, 1, 2, MPI.INT), parts, 1, 2, MPI.DOUBLE));
            assertArrayEquals(ints(0, previous(), 2), whole);
            assertArrayEquals(new double[] {0, 1.5, 2.5}, parts);
        });
    }
}
