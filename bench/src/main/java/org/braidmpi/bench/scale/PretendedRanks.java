package org.braidmpi.bench.scale;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.braidmpi.rte.bootstrap.BootstrapSocket;

/** Plays every rank of a job through Init and its first look-ups, a step at a time. */
public final class PretendedRanks {
    private static final int CARD_BYTES = 200;

    /** The peers on other hosts that a rank looks up. A fixed number, as in a stencil. */
    private static final int LOOKUPS = 6;

    private final List<BootstrapSocket> ranks = new ArrayList<>();
    private long bytes;

    private PretendedRanks() {}

    /** The arguments are the size, and the sockets' path without the host's number. Prints microseconds and bytes. */
    public static void main(String[] arguments) throws IOException {
        PretendedRanks job = new PretendedRanks();
        long start = System.nanoTime();
        job.run(Integer.parseInt(arguments[0]), arguments[1]);
        System.out.println((System.nanoTime() - start) / 1000 + " " + job.bytes);
    }

    private void run(int size, String socketPrefix) throws IOException {
        for (int rank = 0; rank < size; rank++) {
            String socket = socketPrefix + rank / BootstrapBench.RANKS_PER_HOST;
            ranks.add(BootstrapSocket.blocking(SocketChannel.open(UnixDomainSocketAddress.of(socket))));
            send(BootstrapFrame.of(Kind.HELLO, rank, BootstrapFrame.VERSION));
        }
        receiveAll(Kind.WELCOME);
        // Init has two barriers, and each carries a changed card.
        for (int barrier = 0; barrier < 2; barrier++) {
            for (int rank = 0; rank < size; rank++) {
                send(new BootstrapFrame(Kind.BARRIER, rank, 1, new byte[CARD_BYTES]));
            }
            receiveAll(Kind.RELEASE);
        }
        for (int lookup = 1; lookup <= LOOKUPS; lookup++) {
            for (int rank = 0; rank < size; rank++) {
                send(BootstrapFrame.of(Kind.GET, rank, (rank + lookup * BootstrapBench.RANKS_PER_HOST) % size));
            }
            receiveAll(Kind.CARD);
        }
    }

    private void send(BootstrapFrame frame) throws IOException {
        ranks.get(frame.rank()).write(frame);
        bytes += BootstrapFrame.HEADER_LENGTH + frame.body().length;
    }

    private void receiveAll(Kind kind) throws IOException {
        for (BootstrapSocket rank : ranks) {
            BootstrapFrame frame = rank.read();
            if (frame.kind() != kind || (kind == Kind.CARD && frame.body().length != CARD_BYTES)) {
                throw new IOException(frame.kind() + " of " + frame.body().length + " bytes came in place of " + kind);
            }
            bytes += BootstrapFrame.HEADER_LENGTH + frame.body().length;
        }
    }
}
