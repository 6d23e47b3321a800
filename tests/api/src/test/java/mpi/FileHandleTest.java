package mpi;

import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opening, closing, sizes, pointers, hints and misuse. */
class FileHandleTest {
    private static final int NEW = MPI.MODE_CREATE | MPI.MODE_RDWR;

    @TempDir
    Path folder;

    private String name() {
        return folder.resolve("data").toString();
    }

    private File open(int amode) throws MPIException {
        return new File(MPI.COMM_WORLD, name(), amode);
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void aFileKnowsHowItWasOpened(Intracomm world) throws Exception {
        Info hints = new Info();
        hints.set("cb_nodes", "1");
        hints.set("cb_buffer_size", "nonsense");
        try (File file = new File(world, name(), NEW | MPI.MODE_EXCL | MPI.MODE_UNIQUE_OPEN, hints)) {
            assertEquals(NEW | MPI.MODE_EXCL | MPI.MODE_UNIQUE_OPEN, file.getAMode());
            assertEquals(MPI.IDENT, Group.compare(world.getGroup(), file.getGroup()));
            assertEquals(
                    List.of("1", "1048576"),
                    List.of(file.getInfo().get("cb_nodes"), file.getInfo().get("cb_buffer_size")));
            hints.set("collective_buffering", "false");
            file.setInfo(hints);
            assertEquals("false", file.getInfo().get("collective_buffering"));

            assertEquals(List.of(0L, MPI.BYTE, MPI.BYTE, "native"), parts(file.getView()));
            file.setView(8, MPI.INT, MPI.INT2, "internal");
            assertEquals(List.of(8L, MPI.INT, MPI.INT2, "internal"), parts(file.getView()));

            assertSame(MPI.ERRORS_RETURN, file.getErrhandler());
            file.callErrhandler(MPI.ERR_IO);
            file.setErrhandler(MPI.ERRORS_ARE_FATAL);
            assertSame(MPI.ERRORS_ARE_FATAL, file.getErrhandler());
        }
    }

    private static List<Object> parts(FileView view) {
        return List.of(view.getDisp(), view.getEType(), view.getFileType(), view.getDataRep());
    }

    @Test
    void aFatalHandlerEndsTheJob() {
        for (boolean called : new boolean[] {false, true}) {
            InProcessJob.Aborted end = assertThrows(
                    InProcessJob.Aborted.class,
                    () -> Ranks.run(1, world -> {
                        File file = open(NEW);
                        file.setErrhandler(MPI.ERRORS_ARE_FATAL);
                        if (called) {
                            file.callErrhandler(MPI.ERR_IO);
                        }
                        file.setSize(-1);
                    }));
            assertEquals(called ? MPI.ERR_IO : MPI.ERR_ARG, end.code());
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void sizesChangeAndKeepTheData(Intracomm world) throws Exception {
        try (File file = open(NEW)) {
            file.writeAtAll(0, new byte[] {1, 2, 3}, 3, MPI.BYTE);
            file.preallocate(2);
            assertEquals(3, file.getSize());
            file.preallocate(1_100_000);
            assertEquals(1_100_000, file.getSize());
            file.setSize(2);
            file.setSize(4);
            byte[] got = {9, 9, 9, 9, 9};
            assertEquals(4, file.read(got, 5, MPI.BYTE).getCount(MPI.BYTE));
            assertArrayEquals(new byte[] {1, 2, 0, 0, 9}, got);
            assertEquals(0, file.readAll(got, 5, MPI.BYTE).getCount(MPI.BYTE));
            file.writeAtAll((1L << 32) + world.getRank(), got, 1, MPI.BYTE);
            assertEquals((1L << 32) + 2, file.getSize());
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void pointersCountTheViewsEtypes() throws Exception {
        try (File file = open(NEW)) {
            file.setSize(100);
            Datatype twoOfFive = Datatype.createResized(Datatype.createContiguous(2, MPI.INT), 0, 20);
            twoOfFive.commit();
            file.setView(16, MPI.INT, twoOfFive, "native");
            assertEquals(
                    List.of(16L, 20L, 36L),
                    List.of(file.getByteOffset(0), file.getByteOffset(1), file.getByteOffset(2)));
            file.seek(-1, MPI.SEEK_END);
            assertEquals(8, file.getPosition());
            file.seek(-3, MPI.SEEK_CUR);
            assertEquals(5, file.getPosition());
            file.seekShared(-2, MPI.SEEK_END);
            file.readShared(new int[1], 1, MPI.INT);
            file.seekShared(-4, MPI.SEEK_CUR);
            assertEquals(5, file.getPositionShared());
            file.setView(0, MPI.INT, MPI.INT, "native");
            assertEquals(List.of(0L, 0L), List.of(file.getPosition(), file.getPositionShared()));
        }
        try (File file = open(MPI.MODE_WRONLY | MPI.MODE_APPEND)) {
            assertEquals(List.of(100L, 100L), List.of(file.getPosition(), file.getPositionShared()));
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void aSequentialFileHasOnlyTheSharedPointer() throws Exception {
        try (File file = open(MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_SEQUENTIAL)) {
            file.writeShared(new byte[3], 3, MPI.BYTE);
            file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native");
            assertEquals(6, file.getView().getDisp());
            file.writeOrdered(new int[1], 1, MPI.INT);
            assertEquals(14, file.getSize());
            assertError(MPI.ERR_UNSUPPORTED_OPERATION, "MODE_SEQUENTIAL", () -> file.write(new int[1], 1, MPI.INT));
            assertError(MPI.ERR_UNSUPPORTED_OPERATION, "MODE_SEQUENTIAL", () -> file.seek(0, MPI.SEEK_SET));
        }
    }

    @Test
    void filesAreDeleted() {
        Ranks.run(3, world -> {
            for (int i = 0; i < 5; i++) {
                open(NEW | MPI.MODE_EXCL | MPI.MODE_DELETE_ON_CLOSE).close();
                assertFalse(Files.exists(Path.of(name())));
            }
            String own = name() + world.getRank();
            new File(MPI.COMM_SELF, own, NEW | MPI.MODE_DELETE_ON_CLOSE).close();
            assertError(MPI.ERR_NO_SUCH_FILE, own, () -> File.delete(own));
            new File(MPI.COMM_SELF, own, NEW).close();
            File.delete(own, MPI.INFO_NULL);
        });
        assertArrayEquals(new String[0], folder.toFile().list());
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void closingWaitsForTheOthersWhileAnExceptionIsInHand(Intracomm world) throws Exception {
        int rank = world.getRank();
        try (File file = open(NEW)) {
            for (int i = 0; i < 2000 && rank == 1; i++) {
                file.write(new byte[1], 1, MPI.BYTE);
            }
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            assertEquals(2000, Files.size(Path.of(name())));
            try (File file = open(NEW | MPI.MODE_APPEND)) {
                for (int i = 0; i < 2000 && rank == 1; i++) {
                    file.write(new byte[1], 1, MPI.BYTE);
                }
            }
            assertEquals(4000, Files.size(Path.of(name())));
        }
    }

    @MpiTest(ranks = {2, 5})
    void closeWaitsForTheOthersWrites(Intracomm world) throws Exception {
        for (int writer = 0; writer < world.getSize(); writer++) {
            try (File file = open(NEW | MPI.MODE_APPEND)) {
                for (int i = 0; i < 500 && world.getRank() == writer; i++) {
                    file.write(new byte[1], 1, MPI.BYTE);
                }
            }
            assertEquals(500 * (writer + 1), Files.size(Path.of(name())));
        }
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void openingFailsAtEveryRank(Intracomm world) throws Exception {
        int rank = world.getRank();
        assertError(MPI.ERR_NO_SUCH_FILE, name(), () -> open(MPI.MODE_RDONLY));
        assertError(MPI.ERR_NO_SUCH_FILE, "below", () -> new File(world, name() + "/below", NEW));
        assertError(MPI.ERR_NO_SUCH_FILE, name(), () -> new File(world, name() + "x".repeat(rank), NEW));
        assertError(MPI.ERR_FILE_EXISTS, name(), () -> open(NEW | MPI.MODE_EXCL));
        assertError(MPI.ERR_BAD_FILE, "below", () -> new File(world, name() + "/below", NEW));
        assertError(MPI.ERR_BAD_FILE, folder.toString(), () -> new File(world, folder.toString(), MPI.MODE_RDONLY));
        assertError(MPI.ERR_BAD_FILE, "filename is null", () -> new File(world, null, NEW));
        assertError(MPI.ERR_NOT_SAME, "amode", () -> open(rank == 0 ? MPI.MODE_RDWR : MPI.MODE_RDONLY));
        for (int amode : new int[] {
            0, 1024, MPI.MODE_RDONLY | MPI.MODE_RDWR, MPI.MODE_RDONLY | MPI.MODE_CREATE, NEW | MPI.MODE_SEQUENTIAL
        }) {
            assertError(MPI.ERR_AMODE, "amode is " + amode, () -> open(amode));
        }
        assertError(MPI.ERR_COMM, "comm is null", () -> new File(null, name(), NEW));
        Comm between = world.createIntercomm(MPI.COMM_SELF, 0, 1 - rank, 0);
        assertError(MPI.ERR_COMM, "intercommunicator", () -> new File(between, name(), NEW));
    }

    @Test
    void aFullDeviceFailsEveryRankOfAMergedWrite() {
        Assumptions.assumeTrue(Files.isWritable(Path.of("/dev/full")), "needs /dev/full");
        Ranks.run(3, world -> {
            Info hints = new Info();
            hints.set("cb_nodes", "1");
            try (File file = new File(world, "/dev/full", MPI.MODE_WRONLY, hints)) {
                long offset = 4L * world.getRank();
                IntBuffer ints = MPI.newIntBuffer(1);
                assertError(MPI.ERR_NO_SPACE, "/dev/full", () -> file.write(ints, 1, MPI.INT));
                assertError(MPI.ERR_NO_SPACE, "/dev/full", () -> file.writeAtAll(offset, ints, 1, MPI.INT));
                assertError(MPI.ERR_NO_SPACE, "/dev/full", file.iWriteAtAll(offset, ints, 1, MPI.INT)::waitFor);
                assertError(MPI.ERR_NO_SPACE, "/dev/full", () -> file.preallocate(10));
            }
        });
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void misuseNamesTheArgument(Intracomm world) throws Exception {
        int rank = world.getRank();
        int[] ints = new int[2];
        File file = open(NEW);
        Datatype raw = Datatype.createContiguous(2, MPI.INT);
        Datatype backwards = Datatype.createVector(2, 1, -1, MPI.INT);
        backwards.commit();
        assertError(MPI.ERR_ARG, "offset is -1", () -> file.writeAt(-1, ints, 1, MPI.INT));
        assertError(MPI.ERR_ARG, "offset is", () -> file.readAtAll(Long.MAX_VALUE, ints, 1, MPI.INT));
        assertError(MPI.ERR_COUNT, "is -1", () -> file.write(ints, -1, MPI.INT));
        assertError(MPI.ERR_TYPE, "not committed", () -> file.write(ints, 1, raw));
        assertError(MPI.ERR_TYPE, "buf is a boolean[]", () -> file.write(new boolean[4], 1, MPI.FLOAT));
        assertError(
                MPI.ERR_BUFFER,
                "read-only",
                () -> file.read(IntBuffer.wrap(ints).asReadOnlyBuffer(), 1, MPI.INT));
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> file.readShared(ints, 3, MPI.INT));
        assertError(MPI.ERR_ARG, "whence is 0", () -> file.seek(0, 0));
        assertError(MPI.ERR_ARG, "offset is -1", () -> file.seekShared(-1, MPI.SEEK_CUR));
        assertError(MPI.ERR_ARG, "disp is -1", () -> file.setView(-1, MPI.INT, MPI.INT, "native"));
        assertError(
                MPI.ERR_ARG,
                "DISPLACEMENT_CURRENT",
                () -> file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native"));
        assertError(MPI.ERR_UNSUPPORTED_DATAREP, "xdr", () -> file.setView(0, MPI.INT, MPI.INT, "xdr"));
        assertError(MPI.ERR_TYPE, "filetype", () -> file.setView(0, MPI.INT, raw, "native"));
        assertError(MPI.ERR_TYPE, "whole etypes", () -> file.setView(0, MPI.LONG, MPI.INT, "native"));
        assertError(MPI.ERR_TYPE, "byte -4", () -> file.setView(0, MPI.INT, backwards, "native"));
        assertError(MPI.ERR_NOT_SAME, "size", () -> file.setSize(rank));
        assertError(
                MPI.ERR_NOT_SAME,
                "read and others",
                () -> (rank == 0 ? file.iReadAll(null, 0, MPI.INT) : file.iWriteAll(null, 0, MPI.INT)).waitFor());
        assertEquals(List.of(0L, 0L), List.of(file.getPosition(), file.getPositionShared()));

        file.setView(0, MPI.LONG, MPI.LONG, "native");
        assertError(MPI.ERR_TYPE, "etype, LONG", () -> file.write(ints, 1, MPI.INT));
        assertError(MPI.ERR_REQUEST, "none is", () -> file.writeAllEnd(ints));
        file.writeAllBegin(ints, 2, MPI.INT);
        assertError(MPI.ERR_REQUEST, "writeAllEnd first", () -> file.readAllBegin(ints, 2, MPI.INT));
        assertError(MPI.ERR_REQUEST, "writeAllBegin is", () -> file.readAllEnd(ints));
        file.writeAllEnd(ints);
        file.close();
        file.close();
        assertError(MPI.ERR_FILE, "closed", file::getSize);

        try (File reading = open(MPI.MODE_RDONLY);
                File writing = open(MPI.MODE_WRONLY)) {
            assertError(MPI.ERR_READ_ONLY, "MODE_RDONLY", () -> reading.write(ints, 1, MPI.INT));
            assertError(MPI.ERR_READ_ONLY, "MODE_RDONLY", () -> reading.setSize(0));
            assertError(MPI.ERR_ACCESS, "MODE_WRONLY", () -> writing.read(ints, 1, MPI.INT));
        }
    }
}
