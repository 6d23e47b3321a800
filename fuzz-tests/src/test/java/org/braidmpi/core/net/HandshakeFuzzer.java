package org.braidmpi.core.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.braidmpi.core.bootstrap.ThisHost;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.net.Handshake.Hello;
import org.braidmpi.core.net.Handshake.Verdict;
import org.braidmpi.core.settings.Settings;
import org.braidmpi.fuzz.Fuzzer;

/**
 * Plays either end of the handshake on loopback, without the secret: the other end must hang up, and admit nothing. It
 * also reads the names of ports and the greetings of the verbs transport.
 */
public final class HandshakeFuzzer implements Fuzzer {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Hello HELLO = new Hello(Lane.CONTROL, 7, 0, 7, 1);
    private static final int PATIENCE_MILLIS = 10_000;

    private final Secret secret = new Secret(ThisHost.randomBytes(Secret.KEY_BYTES));
    private final Sockets sockets = new Sockets(Settings.DEFAULTS);
    private final Ends ends = new Ends();
    private Switchboard board;
    private Acceptor acceptor;
    private volatile boolean admitted;

    @Override
    public void feed(byte[] input) throws Exception {
        if (board == null) {
            board = new Switchboard(1);
            acceptor = new Acceptor(List.of(), Settings.DEFAULTS, board, sockets, ends);
        }
        byte[] bytes = Fuzzer.rest(input);
        switch (Fuzzer.choice(input, 4)) {
            case 0 ->
                say(
                        new Socket(LOOPBACK, acceptor.card().port()),
                        bytes,
                        Handshake.CHALLENGE_BYTES + Handshake.WELCOME_BYTES);
            case 1 -> answer(bytes);
            case 2 -> readPortName(bytes);
            default -> Fuzzer.decode("btl.openib.Greeting", bytes);
        }
        // This also shows that the thread has survived.
        CompletableFuture<Boolean> verdict = new CompletableFuture<>();
        board.post(() -> verdict.complete(admitted));
        assertFalse(verdict.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS), "a stranger was admitted");
    }

    private void answer(byte[] bytes) throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
            listener.setSoTimeout(PATIENCE_MILLIS);
            Dial dial = new Dial(board, sockets, HELLO, secret, ends);
            board.post(() -> dial.start(List.of(new InetSocketAddress(LOOPBACK, listener.getLocalPort()))));
            say(listener.accept(), bytes, Handshake.HELLO_BYTES + Handshake.PROOF_BYTES);
            CompletableFuture.runAsync(dial::cancel, board::post)
                    .orTimeout(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        }
    }

    /** Sends the bytes and waits for the hang-up. It closes with a reset, or the search would use up the ports. */
    private static void say(Socket socket, byte[] bytes, int mostHeard) throws IOException {
        try (socket) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.setSoLinger(true, 0);
            socket.getOutputStream().write(bytes);
            socket.shutdownOutput();
            assertTrue(socket.getInputStream().readAllBytes().length <= mostHeard);
        } catch (SocketException e) {
            // A reset is a hang-up too.
        }
    }

    private static void readPortName(byte[] bytes) {
        for (String text : List.of(
                new String(bytes, StandardCharsets.UTF_8),
                java.util.Base64.getUrlEncoder().encodeToString(bytes))) {
            try {
                PortName name = PortName.decode("braid-port:" + text);
                assertEquals(name.card(), PortName.decode(name.encode()).card());
            } catch (Unavailable refusal) {
                assertEquals("the name is damaged or cut short", refusal.reason());
            }
        }
    }

    @Override
    public List<byte[]> samples() {
        byte[] nonce = new byte[16];
        Card card = new Card(5000, LOOPBACK, List.of(new HostAddress(LOOPBACK, 8, 1)));
        return List.of(
                Fuzzer.choosing(0, Arrays.copyOf(HELLO.encode(nonce), Handshake.HELLO_BYTES + Handshake.PROOF_BYTES)),
                Fuzzer.choosing(
                        1,
                        Arrays.copyOf(
                                Handshake.challenge(Verdict.GO_ON, nonce),
                                Handshake.CHALLENGE_BYTES + Handshake.WELCOME_BYTES)),
                Fuzzer.choosing(
                        2,
                        java.util.Base64.getUrlDecoder()
                                .decode(new PortName(1, new Secret(nonce), card)
                                        .encode()
                                        .split(":")[1])),
                Fuzzer.choosing(3, new byte[24]));
    }

    private final class Ends implements Acceptor.Door, Dial.Owner {
        @Override
        public byte[] nonce() {
            return secret.nonce(1);
        }

        @Override
        public boolean isForThisProcess(Hello hello) {
            return hello.toJob() == HELLO.toJob();
        }

        @Override
        public Secret secretFor(Hello hello) {
            return hello.fromJob() == HELLO.fromJob() ? secret : null;
        }

        @Override
        public Verdict judge(Hello hello) {
            return Verdict.GO_ON;
        }

        @Override
        public void admit(Hello hello, SocketChannel socket) {
            onConnected(socket);
        }

        @Override
        public void onConnected(SocketChannel socket) {
            admitted = true;
            Sockets.discard(socket);
        }

        @Override
        public void onFailed(String reason) {}
    }
}
