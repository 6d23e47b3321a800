package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two ranks reach one file through two clients of a real NFS server, in the QEMU guest. */
@Tag(Lab.TAG)
class NfsTest {
    private static final int BLOCK = 1000;
    private static final int BLOCKS = 10;

    public static final class Seams {
        private static Intracomm world;
        private static int rank;

        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            world = MPI.COMM_WORLD;
            rank = world.getRank();
            plainWritesAreLost();
            for (String way : List.of("writeAt", "iWriteAt", "writeAtAll", "view", "writeOrdered")) {
                check(way);
            }
            sharedPointer();
            System.out.println("whole");
            MPI.Finalize();
        }

        /** Shows that these mounts have the fault from which MPI-IO must protect. */
        private static void plainWritesAreLost() throws Exception {
            if (rank == 0) {
                Files.write(Path.of("plain"), new byte[2]);
            }
            world.barrier();
            try (RandomAccessFile file = new RandomAccessFile("plain", "rw")) {
                file.readShort();
                world.barrier();
                file.seek(rank);
                file.write(1);
                world.barrier();
            }
            world.barrier();
            byte[] stored = Files.readAllBytes(Path.of("../export/plain"));
            assertEquals(1, stored[0] + stored[1]);
        }

        private static byte[] expected(int generation) {
            byte[] all = new byte[BLOCKS * BLOCK];
            IntStream.range(0, all.length).forEach(i -> all[i] = (byte) (generation * 16 + i / BLOCK));
            return all;
        }

        /** The ranks' blocks alternate, and end inside pages that both have just read. */
        private static void check(String way) throws Exception {
            try (mpi.File file = new mpi.File(world, way, MPI.MODE_CREATE | MPI.MODE_RDWR)) {
                for (int generation = 1; generation <= 3; generation++) {
                    byte[] all = expected(generation);
                    write(file, way, all);
                    file.sync();
                    world.barrier();
                    file.sync();
                    byte[] seen = new byte[all.length];
                    assertEquals(all.length, file.getSize(), way);
                    assertEquals(
                            all.length,
                            file.readAt(0, seen, seen.length, MPI.BYTE).getCount(MPI.BYTE),
                            way);
                    assertArrayEquals(all, seen, way);
                    world.barrier();
                }
            }
            assertArrayEquals(expected(3), Files.readAllBytes(Path.of("../export", way)), way);
        }

        private static void write(mpi.File file, String way, byte[] all) throws MPIException {
            if (way.equals("view")) {
                Datatype own = Datatype.createVector(BLOCKS / 2, BLOCK, 2 * BLOCK, MPI.BYTE);
                own.commit();
                file.setView((long) rank * BLOCK, MPI.BYTE, own, "native");
                file.writeAll(MPI.slice(all, rank * BLOCK), 1, own);
                file.setView(0, MPI.BYTE, MPI.BYTE, "native");
                return;
            }
            file.seekShared(0, MPI.SEEK_SET);
            for (int at = rank * BLOCK; at < all.length; at += 2 * BLOCK) {
                ByteBuffer block = MPI.slice(all, at);
                switch (way) {
                    case "writeAt" -> file.writeAt(at, block, BLOCK, MPI.BYTE);
                    case "iWriteAt" -> file.iWriteAt(at, block, BLOCK, MPI.BYTE).waitFor();
                    case "writeAtAll" -> file.writeAtAll(at, block, BLOCK, MPI.BYTE);
                    default -> file.writeOrdered(block, BLOCK, MPI.BYTE);
                }
            }
        }

        private static void sharedPointer() throws Exception {
            try (mpi.File file = new mpi.File(world, "log", MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
                for (int i = 0; i < 50; i++) {
                    file.writeShared(new byte[] {(byte) (rank * 50 + i)}, 1, MPI.BYTE);
                }
            }
            byte[] log = Files.readAllBytes(Path.of("../export/log"));
            Arrays.sort(log);
            assertEquals(100, log.length);
            IntStream.range(0, log.length).forEach(i -> assertEquals(i, log[i]));
        }
    }

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void noWriteIsLostAndSyncShowsTheOthers() {
        Lab.requireRoot();
        Stream.of("qemu-system-x86_64", "busybox", "cpio", "rdma", "apt-get", "rpc.nfsd")
                .forEach(Lab::requireProgram);
        Path ci = Lab.checkout().resolve(".ci");
        Outcome job = Launch.mpirun("--mca", "jvm_class_archive", "false", "--mca", "plm_host_timeout", "0")
                .with("--mca", "plm", "fork", "--mca", "btl", "tcp")
                .javaOptions("-XX:TieredStopAtLevel=1")
                .with("-n", "1", "--host", "localhost", "-wdir", "/run/nfs/a")
                .java(Seams.class)
                .with(":", "-n", "1", "--host", "other", "-wdir", "/run/nfs/b")
                .java(Seams.class)
                .under(List.of(ci + "/soft-roce", "env", "BRAID_NO_BUILD=1", ci + "/nfs"))
                .env("HOME", System.getProperty("user.home"))
                .env("XDG_CACHE_HOME", System.getenv("XDG_CACHE_HOME"))
                .in(Lab.checkout())
                .limit(Duration.ofMinutes(14))
                .run();
        assertEquals(List.of("whole", "whole"), job.assertSucceeded().sortedLines());
    }
}
