package org.braidmpi.runtime.values;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Chain;
import org.jspecify.annotations.Nullable;

/** Reaches {@code java.lang.foreign.MemorySegment} by reflection, since Braid is built for Java 17, which lacks it. */
final class Segments {
    /** A ByteBuffer cannot show much more. */
    private static final long PAGE_BYTES = 1 << 30;

    private static final @Nullable Class<?> SEGMENT =
            Runtime.version().feature() >= 22 ? foreign("MemorySegment") : null;

    private Segments() {}

    /** A segment as storage that a cursor takes. One over an array has that array's kind, and any other has bytes. */
    record View(Object storage, long offset, long bytes, int kind, boolean readOnly) {}

    static boolean isSegment(@Nullable Object value) {
        return SEGMENT != null && SEGMENT.isInstance(value);
    }

    static Class<?> type() {
        return Objects.requireNonNull(SEGMENT);
    }

    static View view(Object segment) {
        long bytes = (Long) ask(segment, "byteSize");
        long address = (Long) ask(segment, "address");
        boolean readOnly = (Boolean) ask(segment, "isReadOnly");
        Object array = ((Optional<?>) ask(segment, "heapBase")).orElse(null);
        if (array != null) {
            return new View(array, address, bytes, Storage.kindOf(array), false);
        } else if (bytes <= PAGE_BYTES) {
            return new View(bufferOf(segment), 0, bytes, Storage.BYTES, readOnly);
        }
        Chain pages = new Chain();
        for (long at = 0; at < bytes; at += PAGE_BYTES) {
            long length = Math.min(PAGE_BYTES, bytes - at);
            pages.add(bufferOf(call(type(), segment, "asSlice", at, length)), 0, length);
        }
        return new View(new Paged(pages, address), 0, bytes, Storage.BYTES, readOnly);
    }

    /** Zeroed memory that the collector frees. */
    static Object allocate(long bytes) {
        Class<?> arena = foreign("Arena");
        return call(arena, call(arena, null, "ofAuto"), "allocate", bytes, Long.BYTES);
    }

    static Object over(Object array) {
        try {
            return type().getMethod("ofArray", array.getClass()).invoke(null, array);
        } catch (ReflectiveOperationException e) {
            throw new MpiError(ErrorClass.INTERN, "no MemorySegment can be made of " + array.getClass(), e);
        }
    }

    private static ByteBuffer bufferOf(Object segment) {
        return ((ByteBuffer) ask(segment, "asByteBuffer")).order(ByteOrder.nativeOrder());
    }

    private static Object ask(Object segment, String method) {
        return call(type(), segment, method);
    }

    private static Object call(Class<?> type, @Nullable Object target, String method, long... arguments) {
        Class<?>[] parameters = new Class<?>[arguments.length];
        Arrays.fill(parameters, long.class);
        try {
            return type.getMethod(method, parameters)
                    .invoke(target, Arrays.stream(arguments).boxed().toArray());
        } catch (ReflectiveOperationException e) {
            throw new MpiError(ErrorClass.BUFFER, "the MemorySegment cannot be used: " + e.getCause(), e.getCause());
        }
    }

    private static Class<?> foreign(String name) {
        try {
            return Class.forName("java.lang.foreign." + name);
        } catch (ClassNotFoundException e) {
            throw new MpiError(ErrorClass.TYPE, "a MemorySegment needs Java 22 or later", e);
        }
    }

    /** A long segment. Its address tells exactly whether it overlaps another, which saves a copy of gigabytes. */
    private static final class Paged extends Pieces {
        private final Chain pages;
        private final long address;

        Paged(Chain pages, long address) {
            this.pages = pages;
            this.address = address;
        }

        @Override
        public long length() {
            return pages.length();
        }

        @Override
        public void copy(boolean packing, long start, Region region, int offset, int bytes) {
            pages.copy(packing, start, region, offset, bytes);
        }

        @Override
        public boolean mayShare(Object storage) {
            return storage instanceof Paged other
                    ? address < other.address + other.length() && other.address < address + length()
                    : pages.mayShare(storage);
        }

        @Override
        public boolean isConfined() {
            return pages.isConfined();
        }
    }
}
