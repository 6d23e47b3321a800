package org.braidmpi.rte.control;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.Warnings;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;
import org.jspecify.annotations.Nullable;

/**
 * One call to a process that may have several addresses. They are tried in order, each a little after the last, so a
 * filtered one costs no timeout. The first at which the right process answers gets the proof.
 */
final class OutgoingCall implements ControlEventLoop.Timed {
    private static final long STAGGER_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long FIRST_REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MOST_REDIALS = 8;
    private static final long CROSSED_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(12);

    /** What a failed call says about the process that was called. */
    enum Verdict {
        /** The network may come back. */
        UNKNOWN,
        /** A host refused the call, as it does when the process has gone, and as some firewalls do. */
        REFUSED,
        /** No further call can succeed. */
        FINAL
    }

    /** Hears one of the two, unless the call is cancelled. */
    interface Owner {
        void onConnected(SocketChannel socket);

        void onFailed(String reason, Verdict verdict);
    }

    private enum Step {
        WAITING,
        CONNECTING,
        AWAITING_CHALLENGE,
        AWAITING_WELCOME,
        CROSSED,
        FAILED
    }

    private final ControlEventLoop loop;
    private final Sockets sockets;
    private final Hello hello;
    private final Secret secret;
    private final Owner owner;
    private final List<Attempt> attempts = new ArrayList<>();
    private boolean warned;

    OutgoingCall(ControlEventLoop loop, Sockets sockets, Hello hello, Secret secret, Owner owner) {
        this.loop = loop;
        this.sockets = sockets;
        this.hello = hello;
        this.secret = secret;
        this.owner = owner;
    }

    void start(List<InetSocketAddress> targets) {
        long now = System.nanoTime();
        for (InetSocketAddress target : targets) {
            attempts.add(new Attempt(target, now + attempts.size() * STAGGER_NANOS));
        }
        loop.startTicking(this);
        onTick(now);
    }

    /** Whether the other end may already have accepted this call. */
    boolean committed() {
        for (Attempt attempt : attempts) {
            if (attempt.step == Step.AWAITING_WELCOME) {
                return true;
            }
        }
        return false;
    }

    void cancel() {
        loop.stopTicking(this);
        for (Attempt attempt : attempts) {
            attempt.hangUp(Step.FAILED);
        }
    }

    @Override
    public void onTick(long now) {
        boolean alive = false;
        for (Attempt attempt : attempts) {
            if (attempt.step != Step.FAILED && now - attempt.due >= 0) {
                attempt.onDue(now);
            }
            alive |= attempt.step != Step.FAILED;
        }
        if (!alive) {
            loop.stopTicking(this);
            StringJoiner tried = new StringJoiner("; ", "no address answered: ", "");
            for (Attempt attempt : attempts) {
                tried.add(attempt + " (" + attempt.outcome + ")");
            }
            // Any address but the likeliest may lead to another host.
            owner.onFailed(tried.toString(), attempts.get(0).verdict);
        }
    }

    private final class Attempt implements ControlEventLoop.Party {
        private final InetSocketAddress target;
        private final ByteBuffer challenge = ByteBuffer.allocate(SocketHandshake.CHALLENGE_BYTES);
        private final ByteBuffer welcome = ByteBuffer.allocate(SocketHandshake.WELCOME_BYTES);
        private byte[] sent = {};
        private @Nullable SocketChannel socket;
        private Step step = Step.WAITING;
        private String outcome = "";
        private Verdict verdict = Verdict.UNKNOWN;
        private long due;
        private int redials;

        Attempt(InetSocketAddress target, long due) {
            this.target = target;
            this.due = due;
        }

        void onDue(long now) {
            due = now + sockets.attemptNanos();
            switch (step) {
                case WAITING -> connect();
                case CONNECTING -> fail("no answer in " + sockets.attemptSeconds() + " s", Verdict.UNKNOWN);
                case CROSSED -> redial("its own call never came");
                default -> {
                    warnOnce();
                    hangUp(Step.WAITING);
                    due = now;
                }
            }
        }

        /**
         * The host took the connection, so the process lives; it may be in a long pause or stopped in a debugger. A new
         * call then shows whether the network has been cut since.
         */
        private void warnOnce() {
            if (!warned) {
                warned = true;
                Warnings.print("rank " + hello.fromRank() + " still waits for rank " + hello.toRank() + " at "
                        + this + ", which took a connection but says nothing. It may be stopped, or"
                        + " out of file descriptors.");
            }
        }

        private void connect() {
            if (committed()) {
                due = System.nanoTime() + STAGGER_NANOS;
                return;
            }
            try {
                boolean four = target.getAddress() instanceof Inet4Address;
                SocketChannel opened =
                        SocketChannel.open(four ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
                socket = opened;
                step = Step.CONNECTING;
                sockets.sizeReceiveBuffer(opened);
                sockets.configure(opened, target.getAddress());
                loop.register(opened, SelectionKey.OP_CONNECT, this);
                if (opened.connect(target)) {
                    sayHello(opened);
                }
            } catch (IOException | UnsupportedOperationException e) {
                failToConnect(e);
            }
        }

        private void failToConnect(Exception cause) {
            Verdict ofRefusal = target.getAddress().isLoopbackAddress() ? Verdict.FINAL : Verdict.REFUSED;
            fail(Sockets.reason(cause), cause instanceof ConnectException ? ofRefusal : Verdict.UNKNOWN);
        }

        @Override
        public void onReady() {
            SocketChannel open = Objects.requireNonNull(socket);
            try {
                if (step == Step.AWAITING_CHALLENGE) {
                    readChallenge(open);
                } else if (step == Step.AWAITING_WELCOME) {
                    readWelcome(open);
                } else if (open.finishConnect()) {
                    sayHello(open);
                }
            } catch (IOException e) {
                if (step == Step.CONNECTING) {
                    failToConnect(e);
                } else {
                    redial(Sockets.reason(e));
                }
            }
        }

        private void sayHello(SocketChannel open) throws IOException {
            step = Step.AWAITING_CHALLENGE;
            due = System.nanoTime() + HANDSHAKE_NANOS;
            challenge.clear();
            welcome.clear();
            sent = hello.encode(secret.nonce(hello.fromRank()));
            loop.register(open, SelectionKey.OP_READ, this);
            SocketHandshake.write(open, sent);
        }

        private void readChallenge(SocketChannel open) throws IOException {
            SocketHandshake.read(open, challenge);
            if (challenge.position() < SocketHandshake.PREAMBLE_BYTES) {
                return;
            }
            if (challenge.getLong(0) != SocketHandshake.MAGIC) {
                fail("another program listens there");
            } else if (challenge.getInt(8) != SocketHandshake.VERSION) {
                fail("it speaks version " + challenge.getInt(8) + " of Braid's protocol, and this rank version "
                        + SocketHandshake.VERSION);
            } else if (!challenge.hasRemaining()) {
                prove(open, Decision.of(challenge.getInt(SocketHandshake.PREAMBLE_BYTES)));
            }
        }

        private void prove(SocketChannel open, Decision decision) throws IOException {
            if (decision != Decision.GO_ON) {
                fail(decision.reason);
                return;
            }
            // Only one proof may be under way, or the peer could accept two. The others stay in reserve.
            for (Attempt other : attempts) {
                if (other != this && other.socket != null) {
                    other.hangUp(Step.WAITING);
                    other.due = System.nanoTime() + STAGGER_NANOS;
                }
            }
            step = Step.AWAITING_WELCOME;
            SocketHandshake.write(open, secret.sign(SocketHandshake.CALLER, transcript(Decision.GO_ON)));
        }

        private void readWelcome(SocketChannel open) throws IOException {
            SocketHandshake.read(open, welcome);
            if (welcome.hasRemaining()) {
                return;
            }
            Decision decision = Decision.of(welcome.getInt(0));
            byte[] signature = Arrays.copyOfRange(welcome.array(), 4, SocketHandshake.WELCOME_BYTES);
            if (decision != Decision.GO_ON && decision != Decision.CROSSED) {
                fail(decision.reason);
            } else if (!secret.verifies(SocketHandshake.CALLEE, transcript(decision), signature)) {
                fail(Decision.WRONG_SECRET.reason);
            } else if (decision == Decision.CROSSED) {
                hangUp(Step.CROSSED);
                due = System.nanoTime() + CROSSED_WAIT_NANOS;
            } else {
                socket = null;
                cancel();
                owner.onConnected(open);
            }
        }

        private byte[] transcript(Decision decision) {
            return SocketHandshake.transcript(sent, challenge.array(), decision);
        }

        /** A listener drops callers that are slow or too many, and this process may have been one. */
        private void redial(String reason) {
            if (redials == MOST_REDIALS) {
                fail(reason, Verdict.UNKNOWN);
            } else {
                hangUp(Step.WAITING);
                due = System.nanoTime() + (FIRST_REDIAL_NANOS << redials++);
            }
        }

        private void fail(String reason) {
            fail(reason, Verdict.FINAL);
        }

        private void fail(String reason, Verdict found) {
            outcome = reason;
            verdict = found;
            hangUp(Step.FAILED);
        }

        void hangUp(Step next) {
            Sockets.discard(socket);
            socket = null;
            step = next;
        }

        @Override
        public String toString() {
            return target.getAddress().getHostAddress() + " port " + target.getPort();
        }
    }
}
