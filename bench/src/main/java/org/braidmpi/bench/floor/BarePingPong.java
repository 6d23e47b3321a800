package org.braidmpi.bench.floor;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.bench.worker.Payload;
import org.braidmpi.bench.worker.Traffic;
import org.braidmpi.bench.worker.Workload;

/** The ping-pong of two ranks on one host over a {@link BareLink}. Braid only introduces them. */
public final class BarePingPong implements Workload {
    /** Set to {@code sm} or {@code tcp}, it makes a worker run this in place of any operation. */
    public static final String VARIABLE = "BRAID_BENCH_BARE";

    private final int rank = MPI.COMM_WORLD.getRank();
    private final Payload out;
    private final Payload in;
    private final BareLink link;

    public BarePingPong(Traffic traffic, String transport) throws MPIException, IOException {
        int size = Math.max(Double.BYTES, traffic.size() & -Double.BYTES);
        out = traffic.newPayload(size, 1);
        in = traffic.newPayload(size, 1);
        link = transport.equals("tcp") ? openSocket() : openRing(size);
    }

    private BareLink openRing(int size) throws MPIException, IOException {
        Path folder =
                Path.of(Files.isDirectory(Path.of("/dev/shm")) ? "/dev/shm" : System.getProperty("java.io.tmpdir"));
        String name = rank == 0 ? Files.createTempFile(folder, "bare-ring", "").toString() : "";
        char[] shared = Arrays.copyOf(name.toCharArray(), 1024);
        MPI.COMM_WORLD.bcast(shared, shared.length, MPI.CHAR, 0);
        Path file = Path.of(new String(shared).trim());
        try {
            BareLink ring = new BareRing(file, rank, size);
            MPI.COMM_WORLD.barrier();
            return ring;
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private BareLink openSocket() throws MPIException, IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocketChannel door = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0))) {
            int[] port = {door.socket().getLocalPort()};
            MPI.COMM_WORLD.bcast(port, 1, MPI.INT, 0);
            return new BareSocket(
                    rank == 0 ? door.accept() : SocketChannel.open(new InetSocketAddress(loopback, port[0])));
        }
    }

    @Override
    public int operationsPerStep() {
        return 2;
    }

    @Override
    public void step() throws IOException {
        for (int sender = 0; sender < 2; sender++) {
            if (sender == rank) {
                out.write(0, 0);
                link.send((double[]) out.data);
            } else {
                link.receive((double[]) in.data);
                in.read(0, sender, 0);
            }
        }
    }

    @Override
    public void close() throws IOException {
        link.close();
    }
}
