package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi.Win;
import org.braidmpi.system.harness.Launch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory goes back when the program lets go of it, and a job past a budget is slower but still right. */
class MemoryLimitsTest {
    private static Path segments() {
        return Path.of(System.getenv("OMPI_MCA_btl_sm_backing_directory"));
    }

    private static void exchange(Win win, long value) throws MPIException {
        win.fence(0);
        win.put(new long[] {value}, 1, MPI.LONG, 1 - MPI.COMM_WORLD.getRank(), 0, 1, MPI.LONG);
        win.fence(0);
        assertEquals(value, win.getBuffer().getLong(0));
    }

    public static final class Churn {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            long before = Files.getFileStore(segments()).getUsableSpace();
            List<ByteBuffer> stale = new ArrayList<>();
            for (int i = 1; i <= 30; i++) {
                try (Win win = Win.allocate(8 << 20, 8, MPI.INFO_NULL, MPI.COMM_WORLD)) {
                    exchange(win, i);
                    stale.forEach(view -> assertEquals(0, view.getLong(0)));
                    stale.add(win.getBuffer());
                }
            }
            assertTrue(before - Files.getFileStore(segments()).getUsableSpace() < 100 << 20);
            for (int i = 0; i < 30; i++) {
                assertEquals(0, MPI.slice(MPI.newDoubleBuffer(1 << 20), 1).get(0));
                assertEquals(0, MPI.slice(ByteBuffer.allocateDirect(8 << 20), 1).get(0));
                assertEquals(0, MPI.slice(new double[1 << 20], 1).get(0));
            }
            MPI.Finalize();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void freedWindowsAndDroppedSlicesKeepNothing() {
        Launch.mpirun("-n", "2").javaOptions("-Xmx64m").java(Churn.class).run().assertSucceeded();
    }

    public static final class Many {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            List<Win> windows = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                Intracomm comm = MPI.COMM_WORLD.dup();
                windows.add(Win.allocate(64, 8, MPI.INFO_NULL, comm));
                assertEquals(2, comm.allReduce(1, MPI.SUM));
            }
            long mapped = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains(segments().toString()))
                    .count();
            assertTrue(mapped <= 60, mapped + " mappings");
            for (Win win : windows) {
                exchange(win, 7);
                win.free();
            }
            MPI.Finalize();
        }
    }

    @ParameterizedTest
    @CsvSource({"shm_mapping_limit, 50", "shm_size_limit, 64k"})
    @EnabledOnOs(OS.LINUX)
    void windowsAndCollectivesGoOnPastABudget(String budget, String limit) {
        Launch.mpirun("-n", "2", "--mca", budget, limit, "--mca", "coll_shm_after", "0")
                .java(Many.class)
                .run()
                .assertSucceeded();
    }

    /** Removes the job's files between its calls, as systemd does when the user logs out. */
    public static final class LoggedOut {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            int length = 1 << 18;
            for (int round = 1; round <= 12; round++) {
                IntBuffer data = MPI.newIntBuffer(length).put(length - 1, world.getRank() == 0 ? round : 0);
                IntBuffer other = MPI.newIntBuffer(length);
                try (Intracomm comm = world.dup();
                        Win win = Win.allocate(4096, 8, MPI.INFO_NULL, world)) {
                    world.barrier();
                    Stream.of(segments().toFile().listFiles()).forEach(java.io.File::delete);
                    world.barrier();
                    world.bcast(data, length, MPI.INT, 0);
                    comm.allReduce(data, length, MPI.INT, MPI.SUM);
                    int peer = 1 - world.getRank();
                    world.sendRecv(data, length, MPI.INT, peer, 0, other, length, MPI.INT, peer, 0);
                    assertEquals(2 * round, other.get(length - 1));
                    exchange(win, round);
                }
            }
            MPI.Finalize();
        }
    }

    @Test
    void aJobOutlivesTheRemovalOfItsFiles() {
        Launch.mpirun("-n", "2", "--mca", "coll_shm_after", "0")
                .java(LoggedOut.class)
                .run()
                .assertSucceeded();
    }

    @Test
    void mpirunHasGlibcGiveLargeBlocksBack() {
        assertEquals(
                "131072\n", Launch.ranks(1, Threshold.class).assertSucceeded().out());
        Launch chosen = Launch.mpirun("-n", "1").env("MALLOC_MMAP_THRESHOLD_", "4096");
        assertEquals(
                "4096\n", chosen.java(Threshold.class).run().assertSucceeded().out());
    }

    public static final class Threshold {
        public static void main(String[] arguments) {
            System.out.println(System.getenv("MALLOC_MMAP_THRESHOLD_"));
        }
    }

    /** Another thread waits in MPI, and so moves the rank's messages, while this one uses a confined arena. */
    public static final class Confined {
        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
            Intracomm world = MPI.COMM_WORLD;
            world.setErrhandler(MPI.ERRORS_RETURN);
            int peer = 1 - world.getRank();
            CompletableFuture<Status> end =
                    world.iRecv(new int[1], 1, MPI.INT, peer, 9).toFuture();
            for (int length : new int[] {8, 1 << 20}) {
                ByteBuffer out = confined(length).put(length - 1, (byte) 5);
                ByteBuffer in = confined(length);
                Request.waitAll(new Request[] {
                    world.iRecv(in, length, MPI.BYTE, peer, 0), world.iSend(out, length, MPI.BYTE, peer, 0)
                });
                assertEquals(out, in);
                world.sendRecv(out.put(0, (byte) 6), length, MPI.BYTE, peer, 1, in, length, MPI.BYTE, peer, 1);
                assertEquals(out, in);
                MPIException refusal = assertThrows(MPIException.class, () -> world.bcast(in, length, MPI.BYTE, 0));
                assertEquals(MPI.ERR_BUFFER, refusal.getErrorClass());
                assertTrue(refusal.getMessage().contains("Arena.ofShared()"), refusal.getMessage());
            }
            world.send(new int[1], peer, 9);
            end.get();
            MPI.Finalize();
        }

        private static ByteBuffer confined(long bytes) throws ReflectiveOperationException {
            Class<?> arena = Class.forName("java.lang.foreign.Arena");
            Object segment = arena.getMethod("allocate", long.class)
                    .invoke(arena.getMethod("ofConfined").invoke(null), bytes);
            return (ByteBuffer) Class.forName("java.lang.foreign.MemorySegment")
                    .getMethod("asByteBuffer")
                    .invoke(segment);
        }
    }

    /** A rank with one thread computes while long requests, some of them freed, have confined buffers. */
    public static final class ConfinedWhileComputing {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            int peer = 1 - world.getRank();
            int length = 1 << 20;
            ByteBuffer out = Confined.confined(length).put(length - 1, (byte) 5);
            ByteBuffer in = Confined.confined(length);
            world.iRecv(in, length, MPI.BYTE, peer, 0).free();
            Request send = world.iSend(out, length, MPI.BYTE, peer, 0);
            Thread.sleep(100);
            send.waitFor();
            ByteBuffer shared = world.getRank() == 0 ? out : Confined.confined(length);
            Request bcast = world.iBcast(shared, length, MPI.BYTE, 0);
            Thread.sleep(100);
            bcast.waitFor();
            world.barrier();
            assertEquals(out, shared);
            assertEquals(out, in);
            MPI.Finalize();
        }
    }

    @Test
    void theBackgroundThreadLeavesConfinedBuffersAlone() {
        Launch.mpirun("-n", "2")
                .onNewerJava()
                .java(ConfinedWhileComputing.class)
                .run()
                .assertSucceeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void aConfinedBufferWorksOrIsRefusedByItsCall(String btl) {
        Launch.mpirun("-n", "2", "--mca", "btl", btl)
                .onNewerJava()
                .java(Confined.class)
                .run()
                .assertSucceeded();
    }
}
