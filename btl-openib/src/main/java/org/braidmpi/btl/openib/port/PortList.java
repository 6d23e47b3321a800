package org.braidmpi.btl.openib.port;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.Unavailable;

/**
 * The ports that a rank offers, those that it prefers first.
 *
 * @param share how many of them fall to this rank, if those of the host are dealt out
 * @param rails the most that it uses to one peer
 */
public record PortList(List<PortAddress> ports, int share, int rails) {
    public byte[] encode() {
        return new FieldWriter()
                .bytes(PortAddress.encode(ports))
                .integer(share)
                .integer(rails)
                .toBytes();
    }

    public static PortList decode(byte[] bytes) throws Unavailable {
        try {
            FieldReader in = new FieldReader(bytes);
            return new PortList(PortAddress.decode(in.bytes()), Math.max(1, in.integer()), Math.max(1, in.integer()));
        } catch (IllegalArgumentException e) {
            throw new Unavailable("the peer's list of ports is malformed", e);
        }
    }

    /**
     * The rails to a peer, which finds the same. Reads and writes take the first, so ranks that have several cards to
     * themselves start with another for each peer.
     */
    public List<PortPair> railsTo(PortList other, boolean leads, int sumOfRanks) {
        List<PortPair> all = PortPair.match(ports, other.ports, leads);
        List<PortPair> used = new ArrayList<>(all.subList(0, Math.min(all.size(), Math.min(rails, other.rails))));
        Collections.rotate(used.subList(0, Math.min(used.size(), Math.min(share, other.share))), 1 - sumOfRanks);
        return used;
    }
}
