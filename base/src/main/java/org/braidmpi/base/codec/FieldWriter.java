package org.braidmpi.base.codec;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Map;

/** Lays out the fields of a record as bytes; {@link FieldReader} reads it back. */
public final class FieldWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public FieldWriter integer(int value) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            out.write(value >> shift);
        }
        return this;
    }

    public FieldWriter longInteger(long value) {
        return integer((int) (value >> 32)).integer((int) value);
    }

    public FieldWriter flag(boolean value) {
        return integer(value ? 1 : 0);
    }

    public FieldWriter bytes(byte[] value) {
        integer(value.length);
        out.writeBytes(value);
        return this;
    }

    public FieldWriter text(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public FieldWriter texts(Collection<String> values) {
        integer(values.size());
        for (String value : values) {
            text(value);
        }
        return this;
    }

    public FieldWriter map(Map<String, String> values) {
        integer(values.size());
        for (Map.Entry<String, String> entry : values.entrySet()) {
            text(entry.getKey()).text(entry.getValue());
        }
        return this;
    }

    public byte[] toBytes() {
        return out.toByteArray();
    }
}
