package org.braidmpi.rte.control;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.base.error.Unavailable;

/**
 * Where a process listens.
 *
 * @param loopback its address for processes of the same machine
 * @param addresses its addresses for other machines, the fastest first; none if it listens on loopback only
 */
record ListenAddresses(int port, InetAddress loopback, List<HostAddress> addresses) {
    static final int MAX_ADDRESSES = 32;

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(20 + 19 * addresses.size()).putShort((short) port);
        put(out, loopback);
        out.put((byte) addresses.size());
        for (HostAddress address : addresses) {
            put(out, address.address());
            out.put((byte) address.prefix()).put((byte) address.device());
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    static ListenAddresses decode(byte[] bytes) throws Unavailable {
        try {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            int port = in.getShort() & 0xffff;
            InetAddress loopback = address(in);
            List<HostAddress> addresses = new ArrayList<>();
            for (int left = in.get() & 0xff; left > 0; left--) {
                addresses.add(new HostAddress(address(in), in.get() & 0xff, in.get() & 0xff));
            }
            if (in.hasRemaining() || addresses.size() > MAX_ADDRESSES || !loopback.isLoopbackAddress()) {
                throw new Unavailable("its address is malformed");
            }
            return new ListenAddresses(port, loopback, addresses);
        } catch (BufferUnderflowException | UnknownHostException e) {
            throw new Unavailable("its address is malformed", e);
        }
    }

    boolean has(InetAddress address) {
        for (HostAddress own : addresses) {
            if (own.address().equals(address)) {
                return true;
            }
        }
        return false;
    }

    private static void put(ByteBuffer out, InetAddress address) {
        byte[] raw = address.getAddress();
        out.put((byte) raw.length).put(raw);
    }

    private static InetAddress address(ByteBuffer in) throws UnknownHostException {
        byte[] raw = new byte[in.get() & 0xff];
        in.get(raw);
        return InetAddress.getByAddress(raw);
    }
}
