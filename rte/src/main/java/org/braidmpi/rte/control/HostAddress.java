package org.braidmpi.rte.control;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * An address of a host.
 *
 * @param prefix how many leading bits name its subnet
 * @param device the same number for the addresses of one interface
 */
public record HostAddress(InetAddress address, int prefix, int device) {
    /** The CIDR blocks that a setting lists. */
    public static List<HostAddress> subnets(String setting, List<String> entries) {
        List<HostAddress> blocks = new ArrayList<>();
        for (String entry : entries) {
            blocks.add(Interfaces.block(setting, entry));
        }
        return blocks;
    }

    /** Whether the other address lies in this one's subnet. */
    public boolean covers(InetAddress other) {
        byte[] mine = address.getAddress();
        byte[] theirs = other.getAddress();
        if (mine.length != theirs.length) {
            return false;
        }
        for (int bit = 0; bit < Math.min(prefix, 8 * mine.length); bit++) {
            if (((mine[bit / 8] ^ theirs[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return address.getHostAddress() + "/" + prefix;
    }
}
