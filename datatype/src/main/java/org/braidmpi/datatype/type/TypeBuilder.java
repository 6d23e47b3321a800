package org.braidmpi.datatype.type;

import java.util.HashMap;
import java.util.Map;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.type.Type.Bounds;
import org.braidmpi.datatype.type.Type.Content;
import org.jspecify.annotations.Nullable;

/** Makes a derived type from blocks of older ones, with the bounds that MPI defines. */
final class TypeBuilder {
    private final LayoutBuilder layout = new LayoutBuilder();
    private final ElementWidths.Builder signature = new ElementWidths.Builder();
    /** The blocks of {@link #blocksOf} by length, so that equal blocks share one layout. */
    private final Map<Long, Layout> blocks = new HashMap<>();

    private @Nullable Type blocksOf;
    private @Nullable Type madeOf;
    private boolean hasData;
    private int arrayKinds = -1;
    private int alignment = 1;
    private long lb = Long.MAX_VALUE;
    private long ub = Long.MIN_VALUE;
    private boolean lbMarked;
    private boolean ubMarked;

    /** Appends one block of {@code length} items. */
    TypeBuilder add(long displacement, long length, Type old) {
        return add(displacement, 1, 0, length, old);
    }

    /** Appends {@code count} blocks of {@code length} items each, {@code stride} bytes apart. */
    TypeBuilder add(long displacement, long count, long stride, long length, Type old) {
        Bounds bounds = old.bounds();
        if (count == 0 || length == 0 || (old.size() == 0 && !bounds.lbMarked() && !bounds.ubMarked())) {
            return this;
        }
        long within = SizeArithmetic.product(length - 1, old.extent());
        long across = SizeArithmetic.product(count - 1, stride);
        long lowest = SizeArithmetic.sum(displacement, Math.min(0, within) + Math.min(0, across));
        long highest = SizeArithmetic.sum(displacement, Math.max(0, within) + Math.max(0, across));
        widen(SizeArithmetic.sum(lowest, bounds.lb()), SizeArithmetic.sum(highest, bounds.ub()), bounds);
        if (old.size() > 0) {
            addData(SizeArithmetic.sum(displacement, old.firstByte()), count, stride, length, old);
        }
        return this;
    }

    /** The type, which arrays hold as they hold {@code old}. */
    Type build(String name, Type old) {
        return finish(name, old.content(), old.form() == Type.Form.MARKER ? null : old.madeOf());
    }

    /** The type, which a byte array holds whatever its members are. */
    Type buildStruct() {
        int kinds = arrayKinds | 1 << Storage.BYTES;
        return finish(
                "struct",
                new Content(Primitive.BYTE, Primitive.BYTE, Primitive.BYTE, kinds, signature.build()),
                madeOf);
    }

    private void widen(long low, long high, Bounds of) {
        if (of.lbMarked() == lbMarked) {
            lb = Math.min(lb, low);
        } else if (of.lbMarked()) {
            lb = low;
            lbMarked = true;
        }
        if (of.ubMarked() == ubMarked) {
            ub = Math.max(ub, high);
        } else if (of.ubMarked()) {
            ub = high;
            ubMarked = true;
        }
        alignment = Math.max(alignment, of.alignment());
    }

    private void addData(long firstByte, long count, long stride, long length, Type old) {
        long blockBytes = SizeArithmetic.product(length, old.size());
        if (count == 1 && old.isOneRun(length)) {
            layout.addRun(firstByte, blockBytes);
        } else {
            layout.add(firstByte, block(length, old).repeat(count, stride));
        }
        signature.add(old.content().signature(), SizeArithmetic.product(count, blockBytes));
        arrayKinds &= old.content().arrayKinds();
        madeOf = !hasData || madeOf == old.madeOf() ? old.madeOf() : null;
        hasData = true;
    }

    private Layout block(long length, Type old) {
        if (old != blocksOf) {
            blocks.clear();
            blocksOf = old;
        }
        Layout block = blocks.get(length);
        if (block == null) {
            block = old.layout().repeat(length, old.extent());
            blocks.put(length, block);
        }
        return block;
    }

    private Type finish(String name, Content content, @Nullable Type onlyType) {
        if (lb == Long.MAX_VALUE) {
            lb = 0;
            ub = 0;
        }
        long padding = ubMarked ? 0 : Math.floorMod(lb - ub, alignment);
        Bounds bounds = new Bounds(lb, SizeArithmetic.sum(ub, padding), lbMarked, ubMarked, alignment);
        return new Type(name, Type.Form.DERIVED, content, onlyType, bounds, layout.build(), layout.firstByte());
    }
}
