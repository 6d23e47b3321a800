package org.braidmpi.rte.control;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class ControlPlaneTest {
    @Test
    void messagesArriveInOrderWhenAllCallAtOnce() throws Exception {
        int size = 5;
        try (Planes planes = new Planes(size, Settings.DEFAULTS)) {
            planes.job.run(bootstrap -> {
                Planes.Member me = planes.rank(bootstrap.layout().rank());
                for (int i = 0; i < 50 * size; i++) {
                    me.send(i % size, (byte) (i / size));
                }
                int[] next = new int[size];
                for (int i = 0; i < 50 * size; i++) {
                    Planes.Heard heard = me.messages.take();
                    assertArrayEquals(new byte[] {(byte) next[heard.peer()]++}, heard.message());
                }
            });
        }
    }

    @Test
    void theLargestMessageCrossesTinyBuffersAndALargerIsRefused() throws Exception {
        try (Planes planes = new Planes(2, Settings.of(Map.of("btl_tcp_sndbuf", "4k", "btl_tcp_rcvbuf", "16k")))) {
            byte[] message = new byte[ControlPlane.MAX_MESSAGE];
            Seed.random().nextBytes(message);
            planes.rank(0).send(1, message);
            assertArrayEquals(message, planes.rank(1).messages.take().message());
            assertThrows(MpiError.class, () -> planes.rank(0).send(1, new byte[message.length + 1]));
        }
    }

    @Test
    void crossingCallsLeaveOneSocket() throws Exception {
        Random random = Seed.random();
        for (int round = 0; round < 100; round++) {
            try (Planes planes = new Planes(2, Settings.DEFAULTS)) {
                TransportSockets[] links = new TransportSockets[2];
                for (int rank = 0; rank < 2; rank++) {
                    links[rank] = planes.rank(rank).plane.links(planes.rank(rank));
                }
                int first = random.nextInt(2);
                links[first].connect(new TransportSockets.Slot(1 - first, 0, 0));
                LockSupport.parkNanos(random.nextBoolean() ? 0 : random.nextInt(300_000));
                links[1 - first].connect(new TransportSockets.Slot(first, 0, 0));
                try (SocketChannel one = planes.rank(0).sockets.take();
                        SocketChannel other = planes.rank(1).sockets.take()) {
                    assertEquals(one.getLocalAddress(), other.getRemoteAddress());
                    assertEquals(one.getRemoteAddress(), other.getLocalAddress());
                }
                planes.members.forEach(member -> member.plane.close());
                for (Planes.Member member : planes.members) {
                    assertEquals(List.of(), List.copyOf(member.sockets));
                    assertEquals(List.of(), List.copyOf(member.failures));
                }
            }
        }
    }

    @Test
    void closingDeliversWhatWasSentAndIsNoFailure() throws Exception {
        try (Planes planes = new Planes(2, Settings.DEFAULTS)) {
            planes.rank(0).send(1, (byte) 7);
            planes.rank(0).plane.close();
            assertArrayEquals(new byte[] {7}, planes.rank(1).messages.take().message());
            assertNull(planes.rank(1).failures.poll(100, TimeUnit.MILLISECONDS));
        }
    }

    @Test
    void aPeerThatIsGoneIsReportedWithTheAddressTried() throws Exception {
        try (Planes planes = new Planes(2, Settings.DEFAULTS)) {
            int port = planes.addressOf(1).getPort();
            planes.rank(1).plane.close();
            for (int i = 0; i < 2; i++) {
                planes.rank(0).send(1);
                String reason = planes.rank(0).failures.take();
                assertTrue(reason.startsWith("no address answered: 127.0.0.1 port " + port + " ("), reason);
            }
        }
    }

    @Test
    void aRankWithNoTransportRefusesALink() throws Exception {
        try (Planes planes = new Planes(2, Settings.DEFAULTS)) {
            planes.rank(0).plane.links(planes.rank(0)).connect(new TransportSockets.Slot(1, 0, 0));
            assertTrue(planes.rank(0).failures.take().contains("does not take such a connection"));
        }
    }

    @Test
    void aJobOfOneRankDoesNotListen() throws Exception {
        try (Planes planes = new Planes(1, Settings.DEFAULTS)) {
            assertNull(planes.job.bootstrap(0).get(0, SocketControlPlane.LISTEN_ADDRESSES_KEY));
            planes.rank(0).send(0, (byte) 3);
            assertArrayEquals(new byte[] {3}, planes.rank(0).messages.take().message());
        }
    }

    @Test
    void aRankThatCannotListenOpensAndSaysWhyOnNeed() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Planes planes = new Planes(
                        2,
                        Settings.DEFAULTS
                                .with("btl_tcp_port_min_v4", taken.getLocalPort())
                                .with("btl_tcp_port_range_v4", 1))) {
            Unavailable refusal =
                    assertThrows(Unavailable.class, () -> planes.rank(0).plane.links(planes.rank(0)));
            assertTrue(refusal.reason().contains("no port from " + taken.getLocalPort()), refusal.reason());
            planes.rank(0).send(1);
            assertTrue(planes.rank(0).failures.take().contains("raise btl_tcp_port_range_v4"));
        }
    }

    @Test
    void ranksTakeDifferentPortsOfTheRange() throws Exception {
        Settings range = Settings.of(Map.of("btl_tcp_port_min_v4", "21000", "btl_tcp_port_range_v4", "200"));
        try (Planes planes = new Planes(3, range)) {
            Set<Integer> ports = new HashSet<>();
            for (int rank = 0; rank < 3; rank++) {
                int port = planes.addressOf(rank).getPort();
                assertTrue(port >= 21_000 && port < 21_200 && ports.add(port), "port " + port);
            }
        }
    }
}
