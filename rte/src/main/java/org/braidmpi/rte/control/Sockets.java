package org.braidmpi.rte.control;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/** The options that sockets between ranks get. */
public final class Sockets {
    private static final int PROBES = 3;

    /** After so long a silent address is called afresh, since the kernel's own tries come ever further apart. */
    private static final int LONGEST_ATTEMPT_SECONDS = 5;

    /** For all but the {@link Watches}, which are few. Frequent probes on every socket would load a large job. */
    private static final int LEISURELY_SILENCE_SECONDS = 60;

    private final int sendBuffer;
    private final int receiveBuffer;
    private final int connectSeconds;
    private final int repairSeconds;
    private final int silenceSeconds;

    Sockets(Settings settings) {
        sendBuffer = settings.get(NetSettings.SEND_BUFFER).intValue();
        receiveBuffer = settings.get(NetSettings.RECEIVE_BUFFER).intValue();
        connectSeconds = settings.get(NetSettings.CONNECT_TIMEOUT);
        repairSeconds = settings.get(NetSettings.REPAIR_TIMEOUT);
        silenceSeconds = settings.get(NetSettings.SILENCE_TIMEOUT);
    }

    /** Closes something whose last bytes no longer matter. */
    public static void discard(@Nullable AutoCloseable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (Exception e) {
            // It is given up either way, and nothing more will be read from it or written to it.
        }
    }

    /** What went wrong, for a user. */
    public static String reason(Exception failure) {
        String message = failure.getMessage();
        return message == null ? failure.getClass().getSimpleName() : message;
    }

    static InetSocketAddress remoteOf(SocketChannel socket) {
        return (InetSocketAddress) socket.socket().getRemoteSocketAddress();
    }

    /** How long one address may be silent. */
    int attemptSeconds() {
        return Math.min(connectSeconds, LONGEST_ATTEMPT_SECONDS);
    }

    long attemptNanos() {
        return TimeUnit.SECONDS.toNanos(attemptSeconds());
    }

    /** For how long calls are made again. */
    int patienceSeconds(boolean wasConnected) {
        return wasConnected ? repairSeconds : connectSeconds;
    }

    int silenceSeconds() {
        return silenceSeconds;
    }

    /** Call it before the connection exists, because TCP's first packets settle the window's scale. */
    void sizeReceiveBuffer(NetworkChannel channel) throws IOException {
        if (receiveBuffer > 0) {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, receiveBuffer);
        }
    }

    void configure(SocketChannel socket, InetAddress remote) throws IOException {
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        if (sendBuffer > 0) {
            socket.setOption(StandardSocketOptions.SO_SNDBUF, sendBuffer);
        }
        if (!remote.isLoopbackAddress()) {
            probeWhenIdle(socket, Math.max(silenceSeconds, LEISURELY_SILENCE_SECONDS));
        }
    }

    /** The peer's kernel answers these probes, so they tell a dead host from a process that is merely paused. */
    static void probeWhenIdle(SocketChannel socket, int seconds) throws IOException {
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            int interval = seconds / (PROBES + 1);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, interval);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, interval);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, PROBES);
        }
    }
}
