package org.braidmpi.btl.openib.port;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/**
 * An entry of a port's GID table.
 *
 * @param prefix how many of its leading bits name its subnet; 0 if that is not known
 */
public record Gid(Kind kind, int index, byte[] bytes, int prefix) {
    private static final int IPV4_START = 96;

    /** InfiniBand fabrics have it unless somebody chose another, and so does every link-local address. */
    private static final long DEFAULT_PREFIX = 0xfe80L << 48;
    /** Both ends of a connection must use one kind. The better come first, and the ordinal goes on the wire. */
    public enum Kind {
        INFINIBAND("InfiniBand"),
        V2_IPV4("RoCE v2, IPv4"),
        V2_IPV6("RoCE v2, IPv6"),
        V2_LINK_LOCAL("RoCE v2, link-local"),
        V1_IPV6("RoCE v1"),
        V1_IPV4("RoCE v1, IPv4");

        private final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    /** @param prefixLength as its network interface has it, or negative */
    static Gid ofRoce(int index, byte[] bytes, boolean version2, int prefixLength) {
        ByteBuffer words = ByteBuffer.wrap(bytes);
        boolean ipv4 = words.getLong(0) == 0 && words.getInt(8) == 0xffff;
        boolean linkLocal = (words.getShort(0) & 0xffc0) == 0xfe80;
        int prefix = prefixLength < 0 ? 0 : prefixLength + (ipv4 ? IPV4_START : 0);
        if (!version2) {
            return new Gid(ipv4 ? Kind.V1_IPV4 : Kind.V1_IPV6, index, bytes, prefix);
        }
        return new Gid(ipv4 ? Kind.V2_IPV4 : linkLocal ? Kind.V2_LINK_LOCAL : Kind.V2_IPV6, index, bytes, prefix);
    }

    static InetAddress asAddress(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new IllegalStateException("a GID has 16 bytes", e);
        }
    }

    boolean sharesSubnet(Gid other) {
        int hostBits = 128 - Math.max(prefix, other.prefix);
        return kind == other.kind
                && new BigInteger(bytes)
                                .xor(new BigInteger(other.bytes))
                                .shiftRight(hostBits)
                                .signum()
                        == 0;
    }

    /** Whether sharing its subnet shows that two ports are on one network. */
    boolean hasOwnSubnet() {
        return prefix > 0 && ByteBuffer.wrap(bytes).getLong(0) != DEFAULT_PREFIX;
    }

    /** On InfiniBand, LIDs mean something only inside one subnet. */
    boolean reaches(Gid other) {
        return kind == other.kind && (kind != Kind.INFINIBAND || sharesSubnet(other));
    }

    @Override
    public String toString() {
        return "GID " + index + " " + asAddress(bytes).getHostAddress() + " (" + kind.label + ")";
    }
}
