package org.braidmpi.rte.control;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.rte.bootstrap.Peers;

/** The control planes of one job, with everything that each hears. */
final class Planes implements AutoCloseable {
    final InProcessJob job;
    final List<Member> members = new ArrayList<>();

    Planes(int size, Settings settings) {
        job = InProcessJob.onOneHost(size);
        for (int rank = 0; rank < size; rank++) {
            members.add(new Member(job.bootstrap(rank), settings));
        }
    }

    record Heard(int peer, byte[] message) {}

    static final class Member implements ControlPlane.Handler, TransportSockets.Handler {
        final BlockingQueue<Heard> messages = new LinkedBlockingQueue<>();
        final BlockingQueue<String> failures = new LinkedBlockingQueue<>();
        final BlockingQueue<SocketChannel> sockets = new LinkedBlockingQueue<>();
        final SocketControlPlane plane;

        Member(Bootstrap bootstrap, Settings settings) {
            plane = SocketControlPlane.open(bootstrap, new Peers(bootstrap), settings);
            plane.listen(ControlPlane.Service.ROUTING, this);
        }

        void send(int peer, byte... message) {
            plane.send(peer, ControlPlane.Service.ROUTING, message);
        }

        @Override
        public void onMessage(int peer, byte[] message) {
            messages.add(new Heard(peer, message));
        }

        @Override
        public void onUnreachable(int peer, String reason) {
            failures.add(reason);
        }

        @Override
        public void onLinked(TransportSockets.Slot slot, SocketChannel socket) {
            sockets.add(socket);
        }

        @Override
        public void onLinkFailed(TransportSockets.Slot slot, String reason) {
            failures.add(reason);
        }

        @Override
        public void onCut(TransportSockets.Slot slot, String reason) {
            failures.add(reason);
        }
    }

    Member rank(int rank) {
        return members.get(rank);
    }

    InetSocketAddress addressOf(int rank) throws Unavailable {
        byte[] published = job.bootstrap(0).get(rank, SocketControlPlane.LISTEN_ADDRESSES_KEY);
        ListenAddresses listenAddresses = ListenAddresses.decode(Arrays.copyOfRange(published, 1, published.length));
        return new InetSocketAddress(listenAddresses.loopback(), listenAddresses.port());
    }

    /** Makes the others look for a rank at another port of loopback. */
    void misplace(int rank, int port) {
        byte[] listenAddresses = new ListenAddresses(port, InetAddress.getLoopbackAddress(), List.of()).encode();
        byte[] published = ByteBuffer.allocate(1 + listenAddresses.length)
                .put((byte) 1)
                .put(listenAddresses)
                .array();
        job.bootstrap(rank).put(SocketControlPlane.LISTEN_ADDRESSES_KEY, published);
    }

    @Override
    public void close() {
        for (Member member : members) {
            member.plane.close();
            member.sockets.forEach(Sockets::discard);
        }
    }
}
