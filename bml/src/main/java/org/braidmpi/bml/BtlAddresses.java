package org.braidmpi.bml;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.braidmpi.base.error.JobFailed;
import org.jspecify.annotations.Nullable;

/** What a rank publishes about its transports: for each by name, an address, or the reason why it has none. */
final class BtlAddresses {
    private final Map<String, byte[]> addresses = new LinkedHashMap<>();
    private final Map<String, String> reasons = new LinkedHashMap<>();

    void offer(String name, byte[] address) {
        addresses.put(name, address);
    }

    void refuse(String name, String reason) {
        reasons.put(name, reason);
    }

    byte @Nullable [] address(String name) {
        return addresses.get(name);
    }

    Map<String, String> reasons() {
        return reasons;
    }

    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> entry : addresses.entrySet()) {
                write(out, entry.getKey(), true, entry.getValue());
            }
            for (Map.Entry<String, String> entry : reasons.entrySet()) {
                write(out, entry.getKey(), false, entry.getValue().getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(DataOutputStream out, String name, boolean isAddress, byte[] value) throws IOException {
        out.writeUTF(name);
        out.writeBoolean(isAddress);
        out.writeInt(value.length);
        out.write(value);
    }

    /** Null gives an empty list of addresses. */
    static BtlAddresses decode(byte @Nullable [] bytes) {
        BtlAddresses published = new BtlAddresses();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes == null ? new byte[0] : bytes))) {
            while (in.available() > 0) {
                String name = in.readUTF();
                boolean isAddress = in.readBoolean();
                int length = in.readInt();
                if (length < 0 || length > in.available()) {
                    throw new IOException("a value of " + length + " bytes");
                }
                byte[] value = in.readNBytes(length);
                if (isAddress) {
                    published.offer(name, value);
                } else {
                    published.refuse(name, new String(value, StandardCharsets.UTF_8));
                }
            }
        } catch (IOException e) {
            throw new JobFailed("a peer's list of transports is damaged: " + e);
        }
        return published;
    }
}
