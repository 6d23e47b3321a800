package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What files need of the operating system: locks between processes, and a disk that fills. */
class FileProcessesTest {
    private static final int RECORDS = 300;

    @TempDir
    Path folder;

    public static final class Locks {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            int rank = MPI.COMM_WORLD.getRank();
            int total = RECORDS * MPI.COMM_WORLD.getSize();
            try (File file = new File(
                    MPI.COMM_WORLD, arguments[0], MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE)) {
                for (int i = 0; i < RECORDS; i++) {
                    file.writeShared(new int[] {rank * RECORDS + i}, 1, MPI.INT);
                }
                int[] all = new int[total];
                file.sync();
                file.readAll(all, total, MPI.INT);
                Arrays.sort(all);
                assertArrayEquals(IntStream.range(0, total).toArray(), all);

                Datatype gapped = Datatype.createResized(MPI.INT, 0, 8);
                gapped.commit();
                file.setView(0, MPI.INT, gapped, "native");
                file.setAtomicity(true);
                int[] values = new int[200];
                for (int round = 0; round < 50; round++) {
                    Arrays.fill(values, 100 * round + rank);
                    file.writeAt(0, values, values.length, MPI.INT);
                    file.readAt(0, values, values.length, MPI.INT);
                    assertEquals(1, Arrays.stream(values).distinct().count());
                }
            }
            MPI.Finalize();
        }
    }

    public static final class Overflow {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            try (File file = new File(MPI.COMM_WORLD, arguments[0], MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
                Datatype turns = Datatype.createResized(MPI.LONG, 0, 8 * MPI.COMM_WORLD.getSize());
                turns.commit();
                file.setView(8L * MPI.COMM_WORLD.getRank(), MPI.LONG, turns, "native");
                long[] values = new long[1 << 18];
                MPIException full =
                        assertThrows(MPIException.class, () -> file.writeAtAll(0, values, values.length, MPI.LONG));
                assertEquals(MPI.ERR_NO_SPACE, full.getErrorClass(), full.getMessage());
                file.setSize(0);
                assertEquals(100, file.writeAtAll(0, values, 100, MPI.LONG).getCount(MPI.LONG));
            }
            MPI.Finalize();
        }
    }

    @Test
    void theSharedPointerAndAtomicModeHoldBetweenProcesses() {
        Launch.ranks(3, Locks.class, folder.resolve("data").toString()).assertSucceeded();
        assertArrayEquals(new String[0], folder.toFile().list());
    }

    @Test
    @Tag(Lab.TAG)
    void aFullDiskIsAnErrorAtEveryRankAndTheFileStaysUsable() {
        Lab.requireRoot();
        Lab.requireProgram("unshare");
        String script = "mount -t tmpfs -o size=1m small \"$0\" && exec \"$@\"";
        Launch.mpirun("-n", "3")
                .under(List.of("unshare", "-m", "sh", "-c", script, folder.toString()))
                .java(Overflow.class, folder.resolve("data").toString())
                .run()
                .assertSucceeded();
    }
}
