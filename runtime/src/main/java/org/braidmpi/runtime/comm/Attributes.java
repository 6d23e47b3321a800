package org.braidmpi.runtime.comm;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values that a user has attached to a communicator, a datatype or a window. They are kept serialized, so each read
 * gives a copy. Use it inside the rank's lock.
 */
public final class Attributes {
    private final Keyvals.Kind kind;
    private final Map<Integer, byte[]> values = new HashMap<>();

    public Attributes(Keyvals.Kind kind) {
        this.kind = kind;
    }

    public void set(Rank rank, int keyval, @Nullable Object value) {
        rank.keyvals().check(kind, keyval);
        values.put(keyval, rank.outsideLock(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Serialization.write("value", bytes, new @Nullable Object[] {value});
            return bytes.toByteArray();
        }));
    }

    /** A copy of the value, or null if there is none. */
    public @Nullable Object get(Rank rank, int keyval) {
        byte[] bytes = values.get(keyval);
        if (bytes == null) {
            rank.keyvals().check(kind, keyval);
            return null;
        }
        return rank.outsideLock(() -> Serialization.read("the attribute", new ByteArrayInputStream(bytes), 1))[0];
    }

    /** A value can still be read and deleted once its key has been freed. */
    public void delete(Rank rank, int keyval) {
        if (values.remove(keyval) == null) {
            rank.keyvals().check(kind, keyval);
        }
    }

    public void copyFrom(Attributes original) {
        values.putAll(original.values);
    }
}
