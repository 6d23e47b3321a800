package org.braidmpi.bml;

import java.util.LinkedHashMap;
import java.util.Map;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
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
        FieldWriter fields = new FieldWriter();
        for (Map.Entry<String, byte[]> entry : addresses.entrySet()) {
            fields.text(entry.getKey()).flag(true).bytes(entry.getValue());
        }
        for (Map.Entry<String, String> entry : reasons.entrySet()) {
            fields.text(entry.getKey()).flag(false).text(entry.getValue());
        }
        return fields.toBytes();
    }

    /** Null gives an empty list of addresses. */
    static BtlAddresses decode(byte @Nullable [] bytes) {
        BtlAddresses published = new BtlAddresses();
        try {
            for (FieldReader in = new FieldReader(bytes == null ? new byte[0] : bytes); in.hasMore(); ) {
                String name = in.text();
                if (in.flag()) {
                    published.offer(name, in.bytes());
                } else {
                    published.refuse(name, in.text());
                }
            }
        } catch (IllegalArgumentException e) {
            throw new JobFailed("a peer's list of transports is damaged: " + e);
        }
        return published;
    }
}
