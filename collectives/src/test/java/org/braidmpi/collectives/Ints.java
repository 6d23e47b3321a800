package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;

/** Some ints in one sort of storage, with guards round them and in the gaps of a strided layout. */
final class Ints {
    static final int UNTOUCHED = 0x5a5a5a5a;
    /** Where item 0 lies, in bytes. */
    static final int OFFSET = 8;

    private static final Type STRIDED = Types.resized(Type.INT, 0, 8);

    enum Sort {
        ARRAY,
        HEAP_BUFFER,
        DIRECT_BYTES,
        DIRECT_INTS,
        STRIDED_ARRAY,
        STRIDED_DIRECT_BYTES;

        boolean isStrided() {
            return compareTo(STRIDED_ARRAY) >= 0;
        }

        Type type() {
            return isStrided() ? STRIDED : Type.INT;
        }
    }

    final Object storage;
    final Type type;
    private final IntBuffer view;
    private final int stride;

    Ints(Sort sort, int[] content, IntFunction<ByteBuffer> direct) {
        type = sort.type();
        stride = sort.isStrided() ? 2 : 1;
        int length = content.length * stride + OFFSET / 2;
        if (sort == Sort.ARRAY || sort == Sort.STRIDED_ARRAY) {
            view = IntBuffer.allocate(length);
            storage = view.array();
        } else if (sort == Sort.HEAP_BUFFER) {
            view = IntBuffer.allocate(length + 3).slice(3, length);
            storage = view;
        } else {
            ByteBuffer bytes = direct.apply(4 * length).order(ByteOrder.nativeOrder());
            view = bytes.asIntBuffer();
            storage = sort == Sort.DIRECT_INTS ? view : bytes;
        }
        set(content);
    }

    void set(int[] content) {
        for (int slot = 0; slot < view.capacity(); slot++) {
            view.put(slot, at(slot, content));
        }
    }

    /** Checks every slot but those of the items from {@code known} on, which may hold anything. */
    void verify(int[] expected, int known, Supplier<String> context) {
        for (int slot = 0; slot < view.capacity(); slot++) {
            int item = item(slot, expected);
            if (item < known && view.get(slot) != at(slot, expected)) {
                assertEquals(at(slot, expected), view.get(slot), context.get() + ", item " + item + " in slot " + slot);
            }
        }
    }

    private int at(int slot, int[] content) {
        int item = item(slot, content);
        return item < 0 ? UNTOUCHED : content[item];
    }

    private int item(int slot, int[] content) {
        int at = slot - OFFSET / 4;
        return at >= 0 && at % stride == 0 && at / stride < content.length ? at / stride : -1;
    }
}
