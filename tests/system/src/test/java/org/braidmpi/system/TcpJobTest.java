package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.rte.control.Sockets;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs whose ranks talk over TCP on loopback. */
class TcpJobTest {
    private static Launch overTcp(String... options) {
        return Launch.mpirun("-n", "2", "--mca", "btl", "tcp").with(options);
    }

    @Test
    void strangersAreDroppedAndTheJobGoesOn() throws IOException {
        List<Socket> strangers = new ArrayList<>();
        try (Running job = overTcp().stdin(null).java(Listens.class).start()) {
            Random random = Seed.random();
            for (String port : job.awaitLines("port ", 2)) {
                for (int i = 0; i < 150; i++) {
                    Socket stranger = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
                    strangers.add(stranger);
                    byte[] garbage = new byte[i % 3 == 0 ? random.nextInt(2000) : 0];
                    random.nextBytes(garbage);
                    stranger.getOutputStream().write(garbage);
                }
            }
            job.input().close();
            assertEquals("", job.finish().assertSucceeded().err());
        } finally {
            strangers.forEach(Sockets::discard);
        }
    }

    @Test
    void aKilledPeerEndsTheJobWithOneMessage() {
        try (Running job = overTcp().java(LosesPeer.class, "wait").start()) {
            Running.signal(Long.parseLong(job.awaitLines("pid ", 1).get(0)), "KILL");
            job.finish().assertFailed(137, "rank 1");
        }
    }

    @Test
    void aPeerThatLivesButTakesNoMoreConnectionsEndsTheJob() {
        overTcp()
                .java(LosesPeer.class, "close")
                .run()
                .assertFailed(1, "rank 0", "lost rank 1", "tcp: ", "Connection refused");
    }

    @Test
    @Tag(Lab.SLOW)
    void aFirstSendWaitsForAStoppedPeerBeyondTheConnectTimeout() throws IOException, InterruptedException {
        Launch launch = overTcp("--mca", "btl_tcp_connect_timeout", "1").stdin(null);
        try (Running job = launch.java(Listens.class).start()) {
            job.awaitLines("port ", 2);
            long stopped = Long.parseLong(job.awaitLines("pid ", 1).get(0));
            Running.signal(stopped, "STOP");
            job.input().close();
            while (job.isAlive() && !job.err().contains("still waits for rank 1")) {
                Thread.sleep(20);
            }
            Running.signal(stopped, "CONT");
            job.finish().assertSucceeded();
        }
    }

    static void exchange(int bytes) throws MPIException {
        byte[] expected = new byte[bytes];
        Seed.random().nextBytes(expected);
        byte[] got = new byte[bytes];
        if (MPI.COMM_WORLD.getRank() == 0) {
            MPI.COMM_WORLD.send(expected, bytes, MPI.BYTE, 1, 0);
            MPI.COMM_WORLD.recv(got, bytes, MPI.BYTE, 1, 0);
        } else {
            MPI.COMM_WORLD.recv(got, bytes, MPI.BYTE, 0, 0);
            MPI.COMM_WORLD.send(got, bytes, MPI.BYTE, 0, 0);
        }
        assertArrayEquals(expected, got);
    }

    /** Prints its port, and sends its first message when standard input ends. */
    public static final class Listens {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            int rank = MPI.COMM_WORLD.getRank();
            byte[] card = RankSlot.current().rank().peers().lookup(rank, "net");
            if (rank == 1) {
                System.out.println("pid " + ProcessHandle.current().pid());
            }
            int port = ByteBuffer.wrap(card).getChar(1);
            Path sockets = Path.of("/proc/net/tcp");
            if (Files.exists(sockets) && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN) {
                String onLoopback = String.format("0100007F:%04X 00000000:0000 0A", port);
                assertTrue(Files.readString(sockets).contains(onLoopback), "it listens on loopback only");
            }
            System.out.println("port " + port);
            System.in.readAllBytes();
            exchange(3 << 20);
            MPI.Finalize();
        }
    }

    public static final class LosesPeer {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            exchange(8);
            if (MPI.COMM_WORLD.getRank() == 0) {
                MPI.COMM_WORLD.recv(new byte[1], 1, MPI.BYTE, 1, 0);
            } else if (arguments[0].equals("close")) {
                RankSlot.current().rank().close();
            }
            System.out.println("pid " + ProcessHandle.current().pid());
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
