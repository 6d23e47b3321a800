package org.braidmpi.rte.control;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.braidmpi.rte.control.ControlPlane.Service;
import org.braidmpi.rte.control.OutgoingCall.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * The control plane's own messages to and from one peer, which outlast the socket that carries them. Each is kept until
 * the peer has counted it, and a new socket starts with all that are kept.
 */
final class ControlConnection extends PairConnection implements MessageSocket.Reader {
    /** Opens a socket's messages. It holds the number of the next one. */
    static final int RESUME = -2;

    /** Holds how many messages have arrived. */
    private static final int COUNT = -3;

    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 500;

    private final PairConnections all;
    private final int peer;
    private final Queue<Message> uncounted = new ArrayDeque<>();
    private @Nullable MessageSocket messages;
    private long counted;
    private long received;
    private long nextIncoming;
    private boolean wasConnected;
    private boolean over;
    private @Nullable String failure;
    private boolean timedOut;
    private long failingSince;

    /** Before the next call; 0 while none has failed. */
    private long pauseMillis;

    private record Message(int kind, byte[] content) {}

    ControlConnection(PairConnections all, int peer) {
        this.all = all;
        this.peer = peer;
    }

    void send(Service service, byte[] message) {
        if (over) {
            tellOfEnd(service);
            return;
        }
        uncounted.add(new Message(service.ordinal(), message));
        if (messages != null) {
            messages.send(service.ordinal(), message);
        } else if (pauseMillis == 0) {
            call();
        }
    }

    /** Some socket has joined the pair, so from now on a failed call is a break, and not a first connection. */
    void noteConnection() {
        wasConnected = true;
    }

    private void call() {
        if (isIdle()) {
            generation++;
            if (pauseMillis == 0) {
                failingSince = System.nanoTime();
            }
            all.call(peer, CONTROL, this);
        }
    }

    @Override
    void use(SocketChannel socket, InetSocketAddress at, boolean called) {
        dropSocket();
        wasConnected = true;
        pauseMillis = 0;
        MessageSocket fresh = new MessageSocket(this, ControlPlane.MAX_MESSAGE);
        messages = fresh;
        fresh.send(RESUME, number(counted));
        for (Message message : uncounted) {
            fresh.send(message.kind, message.content);
        }
        fresh.attach(all.loop, socket);
        if (called) {
            all.watches.add(peer, at);
        }
    }

    private static byte[] number(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    @Override
    public void onMessage(int kind, byte[] message) {
        if (kind >= 0) {
            onContent(kind, message);
        } else if (message.length != Long.BYTES) {
            fail("it sent a message of the kind " + kind + " and " + message.length + " bytes");
        } else if (kind == RESUME) {
            nextIncoming = ByteBuffer.wrap(message).getLong();
        } else {
            for (long count = ByteBuffer.wrap(message).getLong(); counted < count && !uncounted.isEmpty(); counted++) {
                uncounted.remove();
            }
        }
    }

    private void onContent(int kind, byte[] message) {
        boolean isNew = nextIncoming++ == received;
        received += isNew ? 1 : 0;
        if (messages != null) {
            messages.send(COUNT, number(received));
        }
        Service[] services = Service.values();
        ControlPlane.Handler handler = isNew && kind < services.length ? all.owner.handler(services[kind]) : null;
        if (handler != null) {
            handler.onMessage(peer, message);
        }
    }

    /** It calls again even with nothing to send, since only that tells a dead peer from a broken socket. */
    @Override
    public void onEnd(@Nullable String reason) {
        if (reason == null) {
            fail(null);
        } else {
            onCut(reason);
        }
    }

    @Override
    void onCut(String reason) {
        dropSocket();
        hangUp();
        call();
    }

    @Override
    void report(String reason, Verdict verdict) {
        int patience = all.sockets.patienceSeconds(wasConnected);
        if (verdict == Verdict.FINAL || (verdict == Verdict.REFUSED && !all.owner.hearsOfExit(peer))) {
            fail(reason);
        } else if (System.nanoTime() - failingSince >= TimeUnit.SECONDS.toNanos(patience)) {
            String setting = (wasConnected ? NetSettings.REPAIR_TIMEOUT : NetSettings.CONNECT_TIMEOUT).name();
            timedOut = true;
            fail(reason + ", for " + patience + " s (the setting " + setting + ")");
        } else {
            pauseMillis = Math.min(Math.max(FIRST_PAUSE_MILLIS, 2 * pauseMillis), LONGEST_PAUSE_MILLIS);
            all.loop.later(pauseMillis, this::call);
        }
    }

    /** With no reason, the peer has said goodbye. */
    private void fail(@Nullable String reason) {
        abandon();
        failure = reason;
        for (Service service : Service.values()) {
            tellOfEnd(service);
        }
    }

    void abandon() {
        over = true;
        uncounted.clear();
        dropSocket();
        close();
    }

    private void tellOfEnd(Service service) {
        ControlPlane.Handler handler = all.owner.handler(service);
        if (handler == null || all.isAbandoned(peer)) {
            return;
        }
        if (failure == null) {
            handler.onFinished(peer);
        } else if (timedOut) {
            handler.onUnreachable(peer, failure);
        } else {
            handler.onGone(peer, failure);
        }
    }

    private void dropSocket() {
        if (messages != null) {
            messages.discard();
            messages = null;
        }
    }

    /** Returns whether everything has been written that can be. */
    boolean sayGoodbye() {
        return messages != null ? messages.sayGoodbye() : uncounted.isEmpty() || !isCalling();
    }
}
