package org.braidmpi.base.host;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.BitSet;

/** Facts about this host, got without name resolution or security providers, which are slow to start. */
public final class ThisHost {
    private ThisHost() {}

    public static String name() {
        String name = read("/proc/sys/kernel/hostname").strip();
        if (!name.isEmpty()) {
            return name;
        }
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return System.getenv().getOrDefault("HOSTNAME", "localhost");
        }
    }

    /** Bytes that are fit for a secret. */
    public static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        boolean filled;
        try (InputStream source = new FileInputStream("/dev/urandom")) {
            filled = source.readNBytes(bytes, 0, count) == count;
        } catch (IOException e) {
            filled = false;
        }
        if (!filled) {
            new SecureRandom().nextBytes(bytes);
        }
        return bytes;
    }

    public static long randomLong() {
        return ByteBuffer.wrap(randomBytes(Long.BYTES)).getLong();
    }

    /** The processors that this process may run on; empty where the system does not say. */
    public static BitSet allowedCpus() {
        String status = read("/proc/self/status");
        String label = "Cpus_allowed_list:";
        int start = status.indexOf(label);
        return start < 0
                ? new BitSet()
                : parseCpuList(status.substring(start + label.length(), status.indexOf('\n', start)));
    }

    /** Reads a list such as "0-3,8", and throws an {@link IllegalArgumentException} if it is none. */
    public static BitSet parseCpuList(String list) {
        BitSet cpus = new BitSet();
        for (String range : list.strip().split(",", -1)) {
            int dash = range.indexOf('-');
            int first = Integer.parseInt(dash < 0 ? range : range.substring(0, dash));
            int last = dash < 0 ? first : Integer.parseInt(range.substring(dash + 1));
            if (last < first || last >= 1 << 16) {
                throw new IllegalArgumentException(range + " is no range of processors");
            }
            cpus.set(first, last + 1);
        }
        return cpus;
    }

    /** The text of a small system file, or nothing if it cannot be read. */
    public static String read(String file) {
        try (InputStream source = new FileInputStream(file)) {
            byte[] text = new byte[8192];
            return new String(text, 0, source.readNBytes(text, 0, text.length), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }
}
