package org.braidmpi.btl.openib.port;

import java.net.InetAddress;
import java.util.List;
import org.braidmpi.rte.control.HostAddress;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of the ports.
 *
 * @param include names like {@code mlx5_0} or {@code mlx5_0:1}; none means all
 * @param gidIndex negative to search the table
 * @param subnets those that a RoCE address must be in; none means any
 * @param pkey zero for the first partition of which the port is a full member
 * @param mtu the library's code for the largest to use
 */
public record PortChoice(
        List<String> include,
        List<String> exclude,
        List<HostAddress> subnets,
        int gidIndex,
        int pkey,
        int mtu,
        int reads) {
    /** Why the lists rule out a whole device, or null. */
    @Nullable
    String rejects(String device) {
        boolean included = include.isEmpty();
        for (String entry : include) {
            included |= entry.equals(device) || entry.startsWith(device + ":");
        }
        return verdict(included, exclude.contains(device));
    }

    @Nullable
    String rejects(String device, int port) {
        String name = device + ":" + port;
        return verdict(include.isEmpty() || include.contains(device) || include.contains(name), exclude.contains(name));
    }

    private @Nullable String verdict(boolean included, boolean excluded) {
        if (!included) {
            return "btl_openib_if_include names only " + String.join(",", include);
        }
        return excluded ? "btl_openib_if_exclude names it" : null;
    }

    boolean allows(InetAddress address) {
        return subnets.isEmpty() || subnets.stream().anyMatch(subnet -> subnet.covers(address));
    }
}
