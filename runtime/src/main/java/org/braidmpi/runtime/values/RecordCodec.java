package org.braidmpi.runtime.values;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Packs the records of one class whose components are primitives, or such records, with nothing between them. */
abstract class RecordCodec {
    private static final ClassValue<Optional<RecordCodec>> OF_CLASS = new ClassValue<>() {
        @Override
        protected Optional<RecordCodec> computeValue(Class<?> type) {
            String layout = layoutOf(type, new HashSet<>());
            return layout == null ? Optional.empty() : Optional.of(new RecordCodecMaker().make(type, layout));
        }
    };

    final Class<?> type;

    /** The JVM's letter for each primitive, in order. */
    final String layout;

    final int size;

    RecordCodec(Class<?> type, String layout, int size) {
        this.type = type;
        this.layout = layout;
        this.size = size;
    }

    /** Null if the class is not such a record. */
    static @Nullable RecordCodec of(Class<?> type) {
        return type.isRecord() ? OF_CLASS.get(type).orElse(null) : null;
    }

    /** The codec of a record, or of the elements of an array or a list, if they all have the same. */
    static @Nullable RecordCodec ofValue(@Nullable Object value) {
        if (value instanceof Object[]) {
            return of(value.getClass().getComponentType());
        }
        if (!(value instanceof List<?> list)) {
            return value == null ? null : of(value.getClass());
        }
        if (list.isEmpty() || list.get(0) == null || !arrivesAsItIs(list)) {
            return null;
        }
        Class<?> first = list.get(0).getClass();
        for (Object element : list) {
            if (element == null || element.getClass() != first) {
                return null;
            }
        }
        return of(first);
    }

    /** Packed lists arrive as an ArrayList, which will do unless the program can name the list's own class. */
    static boolean arrivesAsItIs(List<?> list) {
        return list.getClass() == ArrayList.class
                || (!Modifier.isPublic(list.getClass().getModifiers())
                        && list.getClass().getClassLoader() == null);
    }

    private static @Nullable String layoutOf(Class<?> type, Set<Class<?>> outer) {
        if (type.isPrimitive()) {
            return type.descriptorString();
        } else if (!type.isRecord() || !outer.add(type)) {
            return null;
        }
        StringBuilder layout = new StringBuilder();
        for (RecordComponent component : type.getRecordComponents()) {
            String inner = layoutOf(component.getType(), outer);
            if (inner == null) {
                return null;
            }
            layout.append(inner);
        }
        outer.remove(type);
        return layout.toString();
    }

    /** It throws a NullPointerException if the record, or one within it, is null. */
    abstract void write(Object record, ByteBuffer to, int at);

    abstract Object read(ByteBuffer from, int at);

    final void writeAll(Object[] records, ByteBuffer to, int at) {
        for (int i = 0; i < records.length; i++) {
            write(records[i], to, at + i * size);
        }
    }

    final Object[] readAll(ByteBuffer from, int at, int count) {
        Object[] records = (Object[]) Array.newInstance(type, count);
        for (int i = 0; i < count; i++) {
            records[i] = read(from, at + i * size);
        }
        return records;
    }
}
