package org.braidmpi.rte.control;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;

/** The addresses of this host that the settings allow. */
public final class Interfaces {
    private final Setting<String> setting;
    private final String text;
    private final List<String> names = new ArrayList<>();
    private final List<HostAddress> blocks = new ArrayList<>();
    private final String unusedFamily;

    /** Checks the settings, but does not look at the host. */
    public Interfaces(Settings settings) {
        boolean including = !settings.get(NetSettings.INCLUDE).isEmpty();
        if (including && !settings.get(NetSettings.EXCLUDE).isEmpty()) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "the settings " + NetSettings.INCLUDE.name() + " and " + NetSettings.EXCLUDE.name()
                            + " are both given, but only one may be");
        }
        setting = including ? NetSettings.INCLUDE : NetSettings.EXCLUDE;
        text = settings.get(setting);
        unusedFamily = settings.get(NetSettings.FAMILY);
        for (String part : text.split(",", -1)) {
            String entry = part.strip();
            if (entry.contains("/") || isLiteral(entry)) {
                blocks.add(block(setting.name(), entry));
            } else if (!entry.isEmpty()) {
                names.add(entry);
            }
        }
    }

    /** The addresses at which other hosts may reach this one, those of the fastest interface first. */
    public List<HostAddress> scan() throws Unavailable {
        List<HostAddress> found = new ArrayList<>();
        StringJoiner seen = new StringJoiner(", ");
        try {
            int number = 0;
            for (NetworkInterface device : fastestFirst()) {
                int first = found.size();
                for (InterfaceAddress bound : device.getInterfaceAddresses()) {
                    // Without its scope, which means nothing on another host.
                    InetAddress address =
                            InetAddress.getByAddress(bound.getAddress().getAddress());
                    boolean four = address instanceof Inet4Address;
                    if (!four && address.isLinkLocalAddress()) {
                        continue;
                    }
                    seen.add(device.getName() + " " + address.getHostAddress());
                    if (allows(device.getName(), address) && found.size() < ListenAddresses.MAX_ADDRESSES) {
                        HostAddress usable = new HostAddress(address, bound.getNetworkPrefixLength(), number);
                        found.add(four ? first : found.size(), usable);
                    }
                }
                number += found.size() > first ? 1 : 0;
            }
        } catch (IOException e) {
            throw new Unavailable("the network interfaces cannot be listed: " + Sockets.reason(e), e);
        }
        if (found.isEmpty() && setting == NetSettings.INCLUDE) {
            throw new Unavailable(setting.name() + " is \"" + text + "\", but this host has only " + seen);
        }
        return found;
    }

    boolean allows(String device, InetAddress address) {
        if (unusedFamily.equals(address instanceof Inet4Address ? "4" : "6")) {
            return false;
        }
        boolean listed = names.contains(device);
        for (HostAddress block : blocks) {
            listed |= block.covers(address);
        }
        return setting == NetSettings.INCLUDE ? listed : !listed && !address.isLoopbackAddress();
    }

    private static List<NetworkInterface> fastestFirst() throws SocketException {
        TreeMap<Long, NetworkInterface> sorted = new TreeMap<>();
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            if (device.isUp()) {
                sorted.put((-megabits(device.getName()) << 32) + device.getIndex(), device);
            }
        }
        return new ArrayList<>(sorted.values());
    }

    /** Only Linux tells, and not for every interface. */
    private static long megabits(String device) {
        try {
            return Math.max(
                    0,
                    Integer.parseInt(Files.readString(Path.of("/sys/class/net", device, "speed"))
                            .strip()));
        } catch (IOException | IllegalArgumentException e) {
            return 0;
        }
    }

    static HostAddress block(String setting, String entry) {
        int slash = entry.indexOf('/');
        String literal = slash < 0 ? entry : entry.substring(0, slash);
        try {
            if (isLiteral(literal)) {
                // Brackets, and the check above, keep the JDK from asking a name server.
                InetAddress address = InetAddress.getByName(literal.contains(":") ? "[" + literal + "]" : literal);
                int bits = 8 * address.getAddress().length;
                int prefix = slash < 0 ? bits : Integer.parseInt(entry.substring(slash + 1));
                if (prefix >= 0 && prefix <= bits) {
                    return new HostAddress(address, prefix, 0);
                }
            }
        } catch (UnknownHostException | NumberFormatException e) {
            throw notABlock(setting, entry);
        }
        throw notABlock(setting, entry);
    }

    private static MpiError notABlock(String setting, String entry) {
        return new MpiError(
                ErrorClass.ARG,
                "the setting " + setting + " has \"" + entry
                        + "\", which is not a CIDR block such as 10.1.0.0/16 or fd00::/64");
    }

    private static boolean isLiteral(String text) {
        if (text.indexOf(':') != text.lastIndexOf(':')) {
            return true;
        }
        String[] parts = text.split("\\.", -1);
        for (String part : parts) {
            boolean digits = !part.isEmpty() && part.length() <= 3;
            for (int i = 0; i < part.length(); i++) {
                digits &= part.charAt(i) >= '0' && part.charAt(i) <= '9';
            }
            if (!digits || Integer.parseInt(part) > 255) {
                return false;
            }
        }
        return parts.length == 4;
    }
}
