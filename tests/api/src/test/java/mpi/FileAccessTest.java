package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every way to read and write a file. */
class FileAccessTest {
    private static final int RANKS = 3;
    private static final int COUNT = 500;
    private static final int NEW = MPI.MODE_CREATE | MPI.MODE_RDWR;

    @TempDir
    Path folder;

    private interface Move {
        Status on(File file, IntBuffer ints) throws MPIException;
    }

    private interface Step {
        void run() throws MPIException;
    }

    private enum Place {
        OFFSET,
        POINTER,
        ORDERED,
        SHARED
    }

    private enum Form {
        AT(Place.OFFSET, (f, b) -> f.writeAt(2, b, COUNT, MPI.INT), (f, b) -> f.readAt(2, b, COUNT, MPI.INT)),
        AT_ALL(Place.OFFSET, (f, b) -> f.writeAtAll(2, b, COUNT, MPI.INT), (f, b) -> f.readAtAll(2, b, COUNT, MPI.INT)),
        I_AT(
                Place.OFFSET,
                (f, b) -> f.iWriteAt(2, b, COUNT, MPI.INT).waitStatus(),
                (f, b) -> f.iReadAt(2, b, COUNT, MPI.INT).waitStatus()),
        I_AT_ALL(
                Place.OFFSET,
                (f, b) -> f.iWriteAtAll(2, b, COUNT, MPI.INT).waitStatus(),
                (f, b) -> f.iReadAtAll(2, b, COUNT, MPI.INT).waitStatus()),
        SPLIT_AT_ALL(
                Place.OFFSET,
                (f, b) ->
                        after(() -> f.writeAtAllBegin(2, b, COUNT, MPI.INT), f).writeAtAllEnd(b),
                (f, b) -> after(() -> f.readAtAllBegin(2, b, COUNT, MPI.INT), f).readAtAllEnd(b)),
        OWN(Place.POINTER, (f, b) -> f.write(b, COUNT, MPI.INT), (f, b) -> f.read(b, COUNT, MPI.INT)),
        ALL(Place.POINTER, (f, b) -> f.writeAll(b, COUNT, MPI.INT), (f, b) -> f.readAll(b, COUNT, MPI.INT)),
        I_OWN(
                Place.POINTER,
                (f, b) -> f.iWrite(b, COUNT, MPI.INT).waitStatus(),
                (f, b) -> f.iRead(b, COUNT, MPI.INT).waitStatus()),
        I_ALL(
                Place.POINTER,
                (f, b) -> f.iWriteAll(b, COUNT, MPI.INT).waitStatus(),
                (f, b) -> f.iReadAll(b, COUNT, MPI.INT).waitStatus()),
        SPLIT_ALL(
                Place.POINTER,
                (f, b) -> after(() -> f.writeAllBegin(b, COUNT, MPI.INT), f).writeAllEnd(b),
                (f, b) -> after(() -> f.readAllBegin(b, COUNT, MPI.INT), f).readAllEnd(b)),
        ORDERED(Place.ORDERED, (f, b) -> f.writeOrdered(b, COUNT, MPI.INT), (f, b) -> f.readOrdered(b, COUNT, MPI.INT)),
        SPLIT_ORDERED(
                Place.ORDERED,
                (f, b) -> after(() -> f.writeOrderedBegin(b, COUNT, MPI.INT), f).writeOrderedEnd(b),
                (f, b) -> after(() -> f.readOrderedBegin(b, COUNT, MPI.INT), f).readOrderedEnd(b)),
        SHARED(Place.SHARED, (f, b) -> f.writeShared(b, COUNT, MPI.INT), (f, b) -> f.readShared(b, COUNT, MPI.INT)),
        I_SHARED(
                Place.SHARED,
                (f, b) -> f.iWriteShared(b, COUNT, MPI.INT).waitStatus(),
                (f, b) -> f.iReadShared(b, COUNT, MPI.INT).waitStatus());

        final Place place;
        final Move write;
        final Move read;

        Form(Place place, Move write, Move read) {
            this.place = place;
            this.write = write;
            this.read = read;
        }
    }

    private static File after(Step begin, File file) throws MPIException {
        begin.run();
        return file;
    }

    private String name() {
        return folder.resolve("data").toString();
    }

    private IntBuffer contents() throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(Path.of(name())))
                .order(ByteOrder.nativeOrder())
                .asIntBuffer();
    }

    private static void interleave(File file) throws MPIException {
        try (Datatype tile = Datatype.createResized(MPI.INT, 0, 4 * MPI.COMM_WORLD.getSize())) {
            tile.commit();
            file.setView(4L * MPI.COMM_WORLD.getRank(), MPI.INT, tile, "native");
        }
    }

    /** Shared calls go from the last rank to the first, so that each has its own place. */
    private static Status inTurn(Form form, Move move, File file, IntBuffer ints) throws MPIException {
        Status status = form.place == Place.SHARED ? null : move.on(file, ints);
        for (int turn = RANKS - 1; turn >= 0; turn--) {
            status = status == null && turn == MPI.COMM_WORLD.getRank() ? move.on(file, ints) : status;
            MPI.COMM_WORLD.barrier();
        }
        return status;
    }

    private void check(Form form, File file) throws Exception {
        int rank = MPI.COMM_WORLD.getRank();
        boolean shared = form.place == Place.SHARED || form.place == Place.ORDERED;
        file.setSize(0);
        if (shared) {
            file.setView(0, MPI.INT, MPI.INT, "native");
        } else {
            interleave(file);
        }
        IntBuffer out = MPI.newIntBuffer(COUNT)
                .put(0, IntStream.range(0, COUNT).map(i -> 1000 * rank + i + 1).toArray());
        IntBuffer in = MPI.newIntBuffer(COUNT);
        for (Move move : List.of(form.write, form.read)) {
            file.seek(form.place == Place.POINTER ? 2 : 0, MPI.SEEK_SET);
            file.seekShared(2, MPI.SEEK_SET);
            assertEquals(
                    COUNT,
                    inTurn(form, move, file, move == form.write ? out : in).getCount(MPI.INT),
                    form.name());
            assertEquals(form.place == Place.POINTER ? 2 + COUNT : 0, file.getPosition(), form.name());
            assertEquals(shared ? 2 + RANKS * COUNT : 2, file.getPositionShared(), form.name());
        }
        assertEquals(out, in, form.name());
        IntBuffer all = contents();
        int turn = form.place == Place.SHARED ? RANKS - 1 - rank : rank;
        for (int i = 0; i < COUNT; i++) {
            assertEquals(out.get(i), all.get(shared ? 2 + turn * COUNT + i : (2 + i) * RANKS + rank), form.name());
        }
    }

    @MpiTest(ranks = RANKS, errorsReturn = true)
    void everyFormPutsItsDataInPlace(Intracomm world) throws Exception {
        try (File file = new File(world, name(), NEW)) {
            for (Form form : Form.values()) {
                check(form, file);
            }
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void nonblockingCollectivesWaitForNobody(Intracomm world) throws Exception {
        int rank = world.getRank();
        File file = new File(world, name(), NEW);
        interleave(file);
        if (rank == 1) {
            world.recv(null, 0, MPI.BYTE, 0, 0);
        }
        Request[] requests = new Request[5];
        for (int i = 0; i < requests.length; i++) {
            requests[i] = file.iWriteAll(MPI.newIntBuffer(2).put(4 * i + rank).put(4 * i + 2 + rank), 2, MPI.INT);
        }
        if (rank == 0) {
            assertFalse(requests[0].test());
            world.send(null, 0, MPI.BYTE, 1, 0);
        }
        file.close();
        Request.waitAll(requests);
        assertEquals(IntBuffer.wrap(IntStream.range(0, 20).toArray()), contents());
    }

    @Test
    void theSharedPointerGivesEachRecordItsOwnPlaceOnSeveralHosts() throws IOException {
        int records = 200;
        ThreadRanks.run(new InProcessJob(List.of("a", "a", "b")), Settings.DEFAULTS, Bml.providers(), () -> {
            MPI.Init(new String[0]);
            int rank = MPI.COMM_WORLD.getRank();
            try (File file = new File(MPI.COMM_WORLD, name(), NEW)) {
                for (int i = 0; i < records; i++) {
                    file.writeShared(new int[] {rank * records + i}, 1, MPI.INT);
                }
                file.writeOrdered(new int[] {RANKS * records + rank}, 1, MPI.INT);
            }
            MPI.COMM_WORLD.barrier();
            assertArrayEquals(new String[] {"data"}, folder.toFile().list());
            MPI.Finalize();
        });
        int[] found = new int[RANKS * (records + 1)];
        assertEquals(0, contents().get(found).remaining());
        Arrays.sort(found, 0, RANKS * records);
        assertArrayEquals(IntStream.range(0, found.length).toArray(), found);
    }

    @MpiTest(ranks = 2)
    void thePointerFileOfAKilledJobIsRemovedByTheNext(Intracomm world) throws Exception {
        if (world.getRank() == 0) {
            Files.write(folder.resolve(".braid-pointer-dead-1"), new byte[16]);
        }
        Info hints = new Info();
        hints.set("shared_pointer_directory", folder.toString());
        try (File file = new File(world, name(), NEW, hints)) {
            file.writeShared(new byte[5], 5, MPI.BYTE);
        }
        world.barrier();
        assertArrayEquals(new String[] {"data"}, folder.toFile().list());
    }

    @Test
    void theSharedPointerNeedsNothingOfARankThatComputes() {
        CountDownLatch written = new CountDownLatch(1);
        Ranks.run(2, world -> {
            Info hints = new Info();
            hints.set("shared_pointer_directory", folder.toString());
            try (File file = new File(world, name(), NEW, hints)) {
                if (world.getRank() == 0) {
                    written.await();
                } else {
                    file.writeShared(new byte[5], 5, MPI.BYTE);
                    assertEquals(5, file.getPositionShared());
                    assertEquals(2, folder.toFile().list().length);
                    written.countDown();
                }
            }
        });
        assertArrayEquals(new String[] {"data"}, folder.toFile().list());
    }

    @MpiTest(ranks = RANKS, errorsReturn = true)
    void atomicModeNeverShowsHalfAWrite(Intracomm world) throws Exception {
        try (File file = new File(world, name(), NEW)) {
            assertFalse(file.getAtomicity());
            file.setAtomicity(true);
            assertTrue(file.getAtomicity());
            Datatype gapped = Datatype.createResized(MPI.INT, 0, 8);
            gapped.commit();
            file.setView(0, MPI.INT, gapped, "native");
            int[] values = new int[100];
            for (int round = 0; round < 40; round++) {
                Arrays.fill(values, 100 * round + world.getRank());
                if (round % 10 == 0) {
                    file.writeAtAll(0, values, values.length, MPI.INT);
                } else {
                    file.writeAt(0, values, values.length, MPI.INT);
                }
                file.readAt(0, values, values.length, MPI.INT);
                assertEquals(1, Arrays.stream(values).distinct().count());
            }
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void external32IsBigEndianFieldByField(Intracomm world) throws Exception {
        int rank = world.getRank();
        Datatype[] members = {MPI.SHORT_INT, MPI.BYTE, MPI.FLOAT_COMPLEX, MPI.LONG};
        Datatype record = Datatype.createStruct(new int[] {1, 1, 1, 1}, new int[] {0, 8, 12, 24}, members);
        record.commit();
        ByteBuffer out = MPI.newByteBuffer(32)
                .putShort(0, (short) 1)
                .putInt(4, 2)
                .put(8, (byte) 3)
                .putFloat(12, 4)
                .putFloat(16, 5)
                .putLong(24, rank);
        ByteBuffer in = MPI.newByteBuffer(32);
        Info hints = new Info();
        hints.set("cb_buffer_size", "5");
        try (File file = new File(world, name(), NEW)) {
            file.setView(0, record, record, "external32", hints);
            file.setView(23L * rank, MPI.BYTE, MPI.BYTE, "external32");
            file.writeAll(out, 1, record);
            file.readAtAll(0, in, 1, record);
            assertEquals(4, file.getTypeExtent(Datatype.createVector(2, 1, 3, MPI.DOUBLE)));
        }
        assertEquals(out, in);
        ByteBuffer stored = ByteBuffer.wrap(Files.readAllBytes(Path.of(name()))).position(23);
        assertEquals(
                List.of((short) 1, 2, (byte) 3, 4f, 5f, 1L, 0),
                List.of(
                        stored.getShort(),
                        stored.getInt(),
                        stored.get(),
                        stored.getFloat(),
                        stored.getFloat(),
                        stored.getLong(),
                        stored.remaining()));
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void aViewMayGoBackwardsOrOverlap(Intracomm world) throws Exception {
        try (File file = new File(world, name(), NEW)) {
            file.writeAtAll(0, new int[] {0, 1, 2, 3, 4, 5}, 6, MPI.INT);
            Datatype pattern = Datatype.createIndexed(new int[] {2, 2}, new int[] {1, 0}, MPI.INT);
            pattern.commit();
            file.setView(0, MPI.INT, pattern, "native");
            int[] got = new int[8];
            file.readAll(got, 8, MPI.INT);
            assertArrayEquals(new int[] {1, 2, 0, 1, 4, 5, 3, 4}, got);
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void anInterruptNeitherClosesTheFileNorIsLost(Intracomm world) throws Exception {
        try (File file = new File(world, name(), NEW)) {
            file.setAtomicity(true);
            Thread.currentThread().interrupt();
            file.writeShared(new int[] {7}, 1, MPI.INT);
            file.writeOrdered(new int[] {7}, 1, MPI.INT);
            file.sync();
            int[] got = new int[4];
            file.readAt(0, got, 4, MPI.INT);
            assertEquals(16, file.getSize());
            assertTrue(Thread.interrupted());
            assertArrayEquals(new int[] {7, 7, 7, 7}, got);
        }
    }
}
