package org.braidmpi.system.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import mpi.Intracomm;
import mpi.MPI;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.control.Sockets;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Silence and garbage at every socket on which a real job listens. Only that job's sockets are called. */
@EnabledOnOs(OS.LINUX)
class StrangersTest {
    private static final int RANKS = 3;

    /** More than twice the places that a listener has for callers that it does not know. */
    private static final int CALLERS = 300;

    private static final int MOST_HEARD = 200;

    private final Random random = Seed.random();
    private final List<SocketChannel> lingering = new ArrayList<>();
    private int turns;

    /** For each byte of standard input, exchanges checked messages and says what it holds. */
    public static final class Program {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            String port = Intracomm.openPort();
            System.out.println(SoakProgram.READY);
            for (int turn = 0; world.bcast(world.getRank() == 0 && System.in.read() >= 0, 0); turn++) {
                Step step = new Step(world, Seed.VALUE + turn, 12, false);
                Messages.run(step);
                step.finish();
                System.out.println(Usage.now(world.getRank(), 0, turn).line());
            }
            Intracomm.closePort(port);
            MPI.Finalize();
        }
    }

    @AfterEach
    void hangUp() {
        lingering.forEach(Sockets::discard);
    }

    @Test
    @Tag(Lab.SLOW)
    void strangersNeitherJoinNorStallNorGrowAJob() throws IOException {
        try (Running job = Launch.mpirun("-n", "" + RANKS, "--mca", "plm", "fork", "--host", "localhost:2,other:1")
                .java(Program.class)
                .stdin(null)
                .limit(Duration.ofSeconds(100))
                .start()) {
            job.awaitLines(SoakProgram.READY, RANKS);
            List<ProcessHandle> processes = job.processes();
            OpenPorts ports = OpenPorts.of(processes);
            assertTrue(
                    ports.tcp().size() >= 2 * RANKS
                            && ports.udp().size() >= 2
                            && ports.unix().size() >= 2,
                    ports::toString);
            List<Long> residentBefore = status(processes, "VmRSS");

            // The ranks first connect to each other while every place for a stranger is taken.
            pester(ports);
            List<Usage> before = exchange(job);
            List<Long> threadsBefore = status(processes, "Threads");
            pester(ports);
            List<Usage> after = exchange(job);

            for (int rank = 0; rank < RANKS; rank++) {
                String both = before.get(rank) + ", then " + after.get(rank);
                assertTrue(after.get(rank).heap() < before.get(rank).heap() + 1024, both);
                assertTrue(after.get(rank).descriptors() < CALLERS + 64, both);
            }
            assertWithin(threadsBefore, status(processes, "Threads"), CALLERS / 3);
            assertWithin(residentBefore, status(processes, "VmRSS"), 100 << 10);
            job.input().close();
            assertEquals("", job.finish().assertSucceeded().err());
        }
    }

    private void pester(OpenPorts ports) throws IOException {
        for (SocketAddress address :
                Stream.concat(ports.tcp().stream(), ports.unix().stream()).toList()) {
            for (int i = 0; i < 20; i++) {
                sendGarbage(address);
            }
            for (int i = 0; i < CALLERS; i++) {
                lingering.add(SocketChannel.open(address));
                if (i % 10 == 0) {
                    // What announces the longest frame of the bootstrap, and then says no more.
                    ByteBuffer header =
                            ByteBuffer.allocate(BootstrapFrame.HEADER_LENGTH).putInt(0, BootstrapFrame.MAX_BODY);
                    lingering.get(lingering.size() - 1).write(header);
                }
            }
        }
        try (DatagramChannel sender = DatagramChannel.open()) {
            for (SocketAddress address : ports.udp()) {
                for (int i = 0; i < CALLERS; i++) {
                    sender.send(noise(random.nextInt(2000)), address);
                }
            }
        }
    }

    /** The job must hang up, having said no more than a refusal. */
    private void sendGarbage(SocketAddress address) throws IOException {
        ByteBuffer garbage = noise(100 + random.nextInt(4000));
        if (random.nextBoolean()) {
            garbage.put(0, "BraidMPI\0\0\0\1".getBytes(StandardCharsets.US_ASCII));
        }
        try (SocketChannel socket = SocketChannel.open(address)) {
            try {
                socket.write(garbage);
                assertTrue(Channels.newInputStream(socket).readNBytes(MOST_HEARD).length < MOST_HEARD);
            } catch (IOException e) {
                // A hang-up with bytes unread is a reset.
            }
        }
    }

    private ByteBuffer noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    private List<Usage> exchange(Running job) throws IOException {
        job.input().write('\n');
        job.input().flush();
        job.awaitLines(Usage.PREFIX, RANKS * ++turns);
        return Usage.in(job.out()).stream()
                .filter(usage -> usage.round() == turns - 1)
                .sorted(Comparator.comparingLong(Usage::rank))
                .toList();
    }

    private static List<Long> status(List<ProcessHandle> processes, String field) {
        return processes.stream()
                .map(process -> Usage.status(process.pid(), field))
                .toList();
    }

    private static void assertWithin(List<Long> before, List<Long> after, long slack) {
        for (int i = 0; i < before.size(); i++) {
            assertTrue(after.get(i) < before.get(i) + slack, before + ", then " + after);
        }
    }
}
