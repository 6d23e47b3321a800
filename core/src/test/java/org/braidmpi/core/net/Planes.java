package org.braidmpi.core.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.braidmpi.core.bootstrap.Bootstrap;
import org.braidmpi.core.bootstrap.InProcessJob;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.settings.Settings;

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

    static final class Member implements ControlPlane.Handler, Links.Handler {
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
        public void onLinked(int peer, int rail, SocketChannel socket) {
            sockets.add(socket);
        }

        @Override
        public void onLinkFailed(int peer, int rail, String reason) {
            failures.add(reason);
        }

        @Override
        public void onCut(int peer, String reason) {
            failures.add(reason);
        }
    }

    Member rank(int rank) {
        return members.get(rank);
    }

    InetSocketAddress addressOf(int rank) throws Unavailable {
        byte[] published = job.bootstrap(0).get(rank, SocketControlPlane.CARD_KEY);
        Card card = Card.decode(Arrays.copyOfRange(published, 1, published.length));
        return new InetSocketAddress(card.loopback(), card.port());
    }

    /** Makes the others look for a rank at another port of loopback. */
    void misplace(int rank, int port) {
        byte[] card = new Card(port, InetAddress.getLoopbackAddress(), List.of()).encode();
        byte[] published =
                ByteBuffer.allocate(1 + card.length).put((byte) 1).put(card).array();
        job.bootstrap(rank).put(SocketControlPlane.CARD_KEY, published);
    }

    @Override
    public void close() {
        for (Member member : members) {
            member.plane.close();
            member.sockets.forEach(Sockets::discard);
        }
    }
}
