package org.braidmpi.btl.openib.port;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** An entry of a port's GID table. */
public record Gid(Kind kind, int index, byte[] bytes) {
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

    static Gid ofRoce(int index, byte[] bytes, boolean version2) {
        ByteBuffer words = ByteBuffer.wrap(bytes);
        boolean ipv4 = words.getLong(0) == 0 && words.getInt(8) == 0xffff;
        boolean linkLocal = (words.getShort(0) & 0xffc0) == 0xfe80;
        if (!version2) {
            return new Gid(ipv4 ? Kind.V1_IPV4 : Kind.V1_IPV6, index, bytes);
        }
        return new Gid(ipv4 ? Kind.V2_IPV4 : linkLocal ? Kind.V2_LINK_LOCAL : Kind.V2_IPV6, index, bytes);
    }

    /** On InfiniBand, LIDs mean something only inside one subnet. */
    boolean reaches(Gid other) {
        return kind == other.kind && (kind != Kind.INFINIBAND || Arrays.equals(bytes, 0, 8, other.bytes, 0, 8));
    }

    @Override
    public String toString() {
        try {
            return "GID " + index + " " + InetAddress.getByAddress(bytes).getHostAddress() + " (" + kind.label + ")";
        } catch (UnknownHostException e) {
            throw new IllegalStateException("a GID has 16 bytes", e);
        }
    }
}
