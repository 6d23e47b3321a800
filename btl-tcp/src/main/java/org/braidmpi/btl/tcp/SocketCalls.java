package org.braidmpi.btl.tcp;

import com.kenai.jffi.Function;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.LastError;
import com.kenai.jffi.Library;
import com.kenai.jffi.ObjectParameterInfo;
import com.kenai.jffi.ObjectParameterStrategy;
import com.kenai.jffi.ObjectParameterType;
import com.kenai.jffi.Type;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The C library's send and recv, on Java arrays that are pinned for the call, and so without the copy that Java's own
 * sockets need. The collector waits while an array is pinned, so no call may block. For Linux only.
 */
final class SocketCalls {
    /** From {@link #descriptorOf}: there is none. */
    static final int NONE = -1;

    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_MORE = 0x8000;
    private static final int EINTR = 4;
    private static final int EAGAIN = 11;
    private static final int ECONNRESET = 104;
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int ADDRESS_BYTES = 128;

    private final Invoker invoker = Invoker.getInstance();
    private final ObjectParameterInfo pinned = pinned(1);
    private final Run run = new Run();
    private final Map<List<SocketAddress>, Integer> descriptors = new HashMap<>();
    private final BitSet asked = new BitSet();
    private final Function send = find("send", Type.SLONG, Type.SINT, Type.POINTER, Type.ULONG, Type.SINT);
    private final Function recv = find("recv", Type.SLONG, Type.SINT, Type.POINTER, Type.ULONG, Type.SINT);
    private final Function ownName = find("getsockname", Type.SINT, Type.SINT, Type.POINTER, Type.POINTER);
    private final Function peerName = find("getpeername", Type.SINT, Type.SINT, Type.POINTER, Type.POINTER);

    /** Throws a {@link LinkageError} if the native part cannot be loaded, or does not work as it must. */
    SocketCalls() {
        long[] trial = new long[3];
        Function memset = find("memset", Type.POINTER, Type.POINTER, Type.SINT, Type.ULONG);
        invoker.invokeN3(
                memset.getCallContext(),
                memset.getFunctionAddress(),
                0,
                -1,
                Long.BYTES,
                1,
                trial,
                run.at(Long.BYTES, Long.BYTES),
                pinned(0));
        if (!Arrays.equals(trial, new long[] {0, -1, 0})) {
            throw new LinkageError("a pinned array's offset does not count bytes");
        }
    }

    /** Some bytes of an array of any primitive type. */
    private static final class Run extends ObjectParameterStrategy<Object> {
        private int offset;
        private int length;

        Run() {
            super(false, ObjectParameterType.create(ObjectParameterType.ARRAY, ObjectParameterType.BYTE));
        }

        Run at(int newOffset, int newLength) {
            offset = newOffset;
            length = newLength;
            return this;
        }

        @Override
        public long address(Object array) {
            return 0;
        }

        @Override
        public Object object(Object array) {
            return array;
        }

        @Override
        public int offset(Object array) {
            return offset;
        }

        @Override
        public int length(Object array) {
            return length;
        }
    }

    /** Returns the bytes that the socket took. After an error that is none, and Java's next write reports it. */
    int send(int socket, Object array, long offset, int length, boolean moreFollows) {
        int flags = MSG_DONTWAIT | MSG_NOSIGNAL | (moreFollows ? MSG_MORE : 0);
        return Math.max(0, call(send, socket, array, (int) offset, length, flags));
    }

    /** Returns the bytes that have come, which may be none. */
    int receive(int socket, Object array, long offset, int length) throws IOException {
        int read = call(recv, socket, array, (int) offset, length, MSG_DONTWAIT);
        if (read == 0) {
            throw new EOFException("it closed the connection");
        }
        int error = read < 0 ? LastError.getInstance().get() : 0;
        if (error != 0 && error != EAGAIN && error != EINTR) {
            throw new IOException(error == ECONNRESET ? "Connection reset" : "recv failed with errno " + error);
        }
        return Math.max(0, read);
    }

    private int call(Function function, int socket, Object array, int offset, int length, int flags) {
        return (int) invoker.invokeN4(
                function.getCallContext(),
                function.getFunctionAddress(),
                socket,
                0,
                length,
                flags,
                1,
                array,
                run.at(offset, length),
                pinned);
    }

    /** Java keeps a channel's descriptor to itself, so this asks the process's sockets for their two addresses. */
    int descriptorOf(SocketChannel channel) throws IOException {
        List<SocketAddress> wanted = List.of(channel.getLocalAddress(), channel.getRemoteAddress());
        // What is remembered may be out of date, since a descriptor is used again after a close.
        for (int attempt = 0; attempt < 3; attempt++) {
            if (attempt == 2) {
                asked.clear();
                descriptors.clear();
            }
            if (attempt > 0) {
                askNewDescriptors();
            }
            Integer known = descriptors.get(wanted);
            if (known != null && wanted.equals(addressesOf(known))) {
                return known;
            }
        }
        return NONE;
    }

    private void askNewDescriptors() throws IOException {
        for (String name : Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0])) {
            int descriptor = Integer.parseInt(name);
            List<SocketAddress> addresses = asked.get(descriptor) ? List.of() : addressesOf(descriptor);
            if (!addresses.isEmpty()) {
                asked.set(descriptor);
                descriptors.put(addresses, descriptor);
            }
        }
    }

    /** Empty unless it is a connected Internet socket. */
    private List<SocketAddress> addressesOf(int descriptor) throws IOException {
        InetSocketAddress remote = addressOf(peerName, descriptor);
        InetSocketAddress local = remote == null ? null : addressOf(ownName, descriptor);
        return local == null || remote == null ? List.of() : List.of(local, remote);
    }

    private @Nullable InetSocketAddress addressOf(Function name, int socket) throws IOException {
        byte[] address = new byte[ADDRESS_BYTES];
        int[] length = {address.length};
        long status = invoker.invokeN3(
                name.getCallContext(),
                name.getFunctionAddress(),
                socket,
                0,
                0,
                2,
                address,
                new Run().at(0, address.length),
                pinned,
                length,
                new Run().at(0, Integer.BYTES),
                pinned(2));
        int family = ByteBuffer.wrap(address).order(ByteOrder.nativeOrder()).getShort(0);
        if ((int) status != 0 || (family != AF_INET && family != AF_INET6)) {
            return null;
        }
        byte[] host = family == AF_INET ? Arrays.copyOfRange(address, 4, 8) : Arrays.copyOfRange(address, 8, 24);
        return new InetSocketAddress(
                InetAddress.getByAddress(host), ByteBuffer.wrap(address).getChar(2));
    }

    private static ObjectParameterInfo pinned(int parameter) {
        return ObjectParameterInfo.create(
                parameter, ObjectParameterInfo.IN | ObjectParameterInfo.OUT | ObjectParameterInfo.PINNED);
    }

    private static Function find(String name, Type result, Type... parameters) {
        long address = Library.getDefault().getSymbolAddress(name);
        if (address == 0) {
            throw new UnsatisfiedLinkError("the C library has no " + name);
        }
        return new Function(address, result, parameters);
    }
}
