package org.braidmpi.base.codec;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what a {@link FieldWriter} wrote. Damaged input causes an {@link IllegalArgumentException}. */
public final class FieldReader {
    private final ByteBuffer in;

    public FieldReader(byte[] fields) {
        in = ByteBuffer.wrap(fields);
    }

    public boolean hasMore() {
        return in.hasRemaining();
    }

    public int integer() {
        require(Integer.BYTES);
        return in.getInt();
    }

    public long longInteger() {
        require(Long.BYTES);
        return in.getLong();
    }

    public boolean flag() {
        return integer() != 0;
    }

    public byte[] bytes() {
        byte[] value = new byte[require(integer())];
        in.get(value);
        return value;
    }

    public String text() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    public List<String> texts() {
        List<String> values = new ArrayList<>();
        for (int left = require(integer()); left > 0; left--) {
            values.add(text());
        }
        return values;
    }

    public Map<String, String> map() {
        Map<String, String> values = new LinkedHashMap<>();
        for (int left = require(integer()); left > 0; left--) {
            values.put(text(), text());
        }
        return values;
    }

    private int require(int length) {
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException("a field of " + length + " bytes where " + in.remaining() + " are left");
        }
        return length;
    }
}
