package org.braidmpi.rte.control;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each test plays one end of the handshake by hand, against a control plane that it has opened on loopback. */
class HandshakeTest {
    /** The first message on every control connection. */
    private static final int RESUME_BYTES = 16;

    private final Planes planes = new Planes(2, Settings.DEFAULTS.with("btl_tcp_connect_timeout", 1));
    private final long job = planes.job.bootstrap(0).layout().jobId();
    private final Secret secret = new Secret(planes.job.bootstrap(0).secret());
    private final byte[] hello = new Hello(PairConnection.CONTROL, 1, job, 0, job, 1).encode(new byte[16]);

    @AfterEach
    void close() {
        planes.close();
    }

    private Socket callRankOne() throws Exception {
        Socket socket = new Socket();
        socket.connect(planes.addressOf(1));
        return socket;
    }

    private static void assertDropped(Socket socket) throws IOException {
        try {
            assertEquals(-1, socket.getInputStream().read());
        } catch (SocketException e) {
            assertTrue(e.getMessage().contains("reset"), e.toString());
        }
    }

    private void assertTheJobGoesOn() throws InterruptedException {
        planes.rank(0).send(1, (byte) 9);
        assertArrayEquals(new byte[] {9}, planes.rank(1).messages.take().message());
        assertEquals(List.of(), List.copyOf(planes.rank(1).failures));
    }

    private static byte[] exchange(Socket socket, byte[] message, int answerBytes) throws IOException {
        socket.getOutputStream().write(message);
        return socket.getInputStream().readNBytes(answerBytes);
    }

    private byte[] proof(Secret key, byte[] challenge) {
        return key.sign(SocketHandshake.CALLER, SocketHandshake.transcript(hello, challenge, Decision.GO_ON));
    }

    private static byte[] unsigned(Decision decision) {
        return ByteBuffer.allocate(SocketHandshake.WELCOME_BYTES)
                .putInt(decision.ordinal())
                .array();
    }

    @Test
    void garbageIsDroppedUnanswered() throws Exception {
        Random random = Seed.random();
        for (int i = 0; i < 20; i++) {
            byte[] garbage = new byte[SocketHandshake.PREAMBLE_BYTES + random.nextInt(500)];
            random.nextBytes(garbage);
            try (Socket socket = callRankOne()) {
                socket.getOutputStream().write(garbage);
                assertDropped(socket);
            }
        }
        assertTheJobGoesOn();
    }

    @Test
    void silentCallersAreDroppedAndKeepNobodyOut() throws Exception {
        List<Socket> silent = new ArrayList<>();
        try {
            for (int i = 0; i < 2 * Acceptor.MAX_STRANGERS; i++) {
                silent.add(callRankOne());
            }
            assertTheJobGoesOn();
            for (Socket socket : silent) {
                assertDropped(socket);
            }
        } finally {
            silent.forEach(Sockets::discard);
        }
    }

    @Test
    void aWrongSecretGetsNoSignature() throws Exception {
        try (Socket socket = callRankOne()) {
            byte[] challenge = exchange(socket, hello, SocketHandshake.CHALLENGE_BYTES);
            byte[] welcome =
                    exchange(socket, proof(new Secret(new byte[32]), challenge), SocketHandshake.WELCOME_BYTES);
            assertArrayEquals(unsigned(Decision.WRONG_SECRET), welcome);
            assertDropped(socket);
        }
        assertTheJobGoesOn();
    }

    @Test
    void aProofServesOneChallengeOnly() throws Exception {
        try (Socket first = callRankOne();
                Socket second = callRankOne()) {
            byte[] proof = proof(secret, exchange(first, hello, SocketHandshake.CHALLENGE_BYTES));
            exchange(second, hello, SocketHandshake.CHALLENGE_BYTES);
            assertArrayEquals(unsigned(Decision.WRONG_SECRET), exchange(second, proof, SocketHandshake.WELCOME_BYTES));
            assertEquals(Decision.GO_ON.ordinal(), exchange(first, proof, SocketHandshake.WELCOME_BYTES)[3]);
        }
    }

    @Test
    void anOverlongMessageOfAMemberBreaksItsConnection() throws Exception {
        try (Socket socket = callRankOne()) {
            byte[] challenge = exchange(socket, hello, SocketHandshake.CHALLENGE_BYTES);
            exchange(socket, proof(secret, challenge), SocketHandshake.WELCOME_BYTES);
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(8).putInt(Integer.MAX_VALUE).array());
            socket.getInputStream().skipNBytes(RESUME_BYTES);
            assertDropped(socket);
        }
        assertTheJobGoesOn();
    }

    @Test
    void aCallerOfAnotherVersionIsToldThisOne() throws Exception {
        try (Socket socket = callRankOne()) {
            byte[] preamble = ByteBuffer.allocate(12)
                    .putLong(SocketHandshake.MAGIC)
                    .putInt(99)
                    .array();
            assertEquals(
                    SocketHandshake.VERSION,
                    ByteBuffer.wrap(exchange(socket, preamble, 32)).getInt(8));
            assertDropped(socket);
        }
    }

    @Test
    void aCallThatReachesAnotherRankFails() throws Exception {
        planes.misplace(1, planes.addressOf(0).getPort());
        planes.rank(0).send(1);
        assertTrue(planes.rank(0).failures.take().endsWith("(another process listens there)"));
    }

    private ServerSocket standInForRankOne() throws IOException {
        ServerSocket server = new ServerSocket(0, 4, InetAddress.getLoopbackAddress());
        planes.misplace(1, server.getLocalPort());
        planes.rank(0).send(1, (byte) 5);
        return server;
    }

    @Test
    void aCalleeOfAnotherVersionIsRefusedByName() throws Exception {
        try (ServerSocket server = standInForRankOne();
                Socket socket = server.accept()) {
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(12)
                            .putLong(SocketHandshake.MAGIC)
                            .putInt(99)
                            .array());
            assertTrue(planes.rank(0).failures.take().contains("it speaks version 99 of Braid's protocol"));
        }
    }

    @Test
    void aCalleeWithoutTheSecretGetsNoMessage() throws Exception {
        try (ServerSocket server = standInForRankOne();
                Socket socket = server.accept()) {
            socket.getInputStream().readNBytes(SocketHandshake.HELLO_BYTES);
            exchange(socket, SocketHandshake.challenge(Decision.GO_ON, new byte[16]), SocketHandshake.PROOF_BYTES);
            socket.getOutputStream().write(unsigned(Decision.GO_ON));
            assertDropped(socket);
            assertTrue(planes.rank(0).failures.take().endsWith("(it has another secret)"));
        }
    }

    @Test
    void aCallerThatIsDroppedCallsAgainAndWaitsForAPausedCallee() throws Exception {
        try (ServerSocket server = standInForRankOne()) {
            server.accept().close();
            try (Socket socket = server.accept()) {
                byte[] heard = socket.getInputStream().readNBytes(SocketHandshake.HELLO_BYTES);
                assertNull(planes.rank(0).failures.poll(1200, TimeUnit.MILLISECONDS));
                byte[] challenge = SocketHandshake.challenge(Decision.GO_ON, new byte[16]);
                exchange(socket, challenge, SocketHandshake.PROOF_BYTES);
                byte[] signature = secret.sign(
                        SocketHandshake.CALLEE, SocketHandshake.transcript(heard, challenge, Decision.GO_ON));
                byte[] welcome = ByteBuffer.wrap(unsigned(Decision.GO_ON))
                        .put(4, signature)
                        .array();
                assertEquals(5, exchange(socket, welcome, RESUME_BYTES + 9)[RESUME_BYTES + 8]);
            }
        }
    }
}
