package org.braidmpi.rte.control;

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
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.fuzz.Fuzzer;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;

/**
 * Plays either end of the handshake on loopback, without the secret: the other end must hang up, and admit nothing. It
 * also reads the names of ports and the greetings of the verbs transport.
 */
public final class HandshakeFuzzer implements Fuzzer {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Hello HELLO = new Hello(PairConnection.CONTROL, 1, 7, 0, 7, 1);
    private static final int PATIENCE_MILLIS = 10_000;

    private final Secret secret = new Secret(ThisHost.randomBytes(Secret.KEY_BYTES));
    private final Sockets sockets = new Sockets(Settings.DEFAULTS);
    private final Ends ends = new Ends();
    private ControlEventLoop loop;
    private Acceptor acceptor;
    private volatile boolean admitted;

    @Override
    public void feed(byte[] input) throws Exception {
        if (loop == null) {
            loop = new ControlEventLoop(1);
            acceptor = new Acceptor(List.of(), Settings.DEFAULTS, loop, sockets, ends);
        }
        byte[] bytes = Fuzzer.rest(input);
        switch (Fuzzer.choice(input, 4)) {
            case 0 ->
                say(
                        new Socket(LOOPBACK, acceptor.listenAddresses().port()),
                        bytes,
                        SocketHandshake.CHALLENGE_BYTES + SocketHandshake.WELCOME_BYTES);
            case 1 -> answer(bytes);
            case 2 -> readPortName(bytes);
            default -> Fuzzer.decode("btl.openib.HandshakeMessage", bytes);
        }
        // This also shows that the thread has survived.
        CompletableFuture<Boolean> decision = new CompletableFuture<>();
        loop.post(() -> decision.complete(admitted));
        assertFalse(decision.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS), "a stranger was admitted");
    }

    private void answer(byte[] bytes) throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
            listener.setSoTimeout(PATIENCE_MILLIS);
            OutgoingCall dial = new OutgoingCall(loop, sockets, HELLO, secret, ends);
            loop.post(() -> dial.start(List.of(new InetSocketAddress(LOOPBACK, listener.getLocalPort()))));
            say(listener.accept(), bytes, SocketHandshake.HELLO_BYTES + SocketHandshake.PROOF_BYTES);
            CompletableFuture.runAsync(dial::cancel, loop::post)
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
                assertEquals(
                        name.listenAddresses(), PortName.decode(name.encode()).listenAddresses());
            } catch (Unavailable refusal) {
                assertEquals("the name is damaged or cut short", refusal.reason());
            }
        }
    }

    @Override
    public List<byte[]> samples() {
        byte[] nonce = new byte[16];
        ListenAddresses listenAddresses = new ListenAddresses(5000, LOOPBACK, List.of(new HostAddress(LOOPBACK, 8, 1)));
        return List.of(
                Fuzzer.choosing(
                        0,
                        Arrays.copyOf(HELLO.encode(nonce), SocketHandshake.HELLO_BYTES + SocketHandshake.PROOF_BYTES)),
                Fuzzer.choosing(
                        1,
                        Arrays.copyOf(
                                SocketHandshake.challenge(Decision.GO_ON, nonce),
                                SocketHandshake.CHALLENGE_BYTES + SocketHandshake.WELCOME_BYTES)),
                Fuzzer.choosing(
                        2,
                        java.util.Base64.getUrlDecoder()
                                .decode(new PortName(1, new Secret(nonce), listenAddresses)
                                        .encode()
                                        .split(":")[1])),
                Fuzzer.choosing(3, new byte[24]));
    }

    private final class Ends implements Acceptor.Door, OutgoingCall.Owner {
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
        public Decision decide(Hello hello) {
            return Decision.GO_ON;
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
        public void onFailed(String reason, OutgoingCall.Verdict verdict) {}
    }
}
