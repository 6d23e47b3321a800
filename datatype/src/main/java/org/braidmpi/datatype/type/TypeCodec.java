package org.braidmpi.datatype.type;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type.Bounds;
import org.jspecify.annotations.Nullable;

/**
 * The form in which a type is sent to a peer. It keeps the layout, the bounds and {@link Type#madeOf()}; a type of
 * mixed elements arrives as one of bytes. Every number is a zigzag varint.
 *
 * <pre>
 * type       = predefined-code | 0 madeOf-code lb extent first-byte layout-count layout* part
 * layout     = count stride part           a repetition, if count is positive
 *            | -count (gap part)*          a list; a gap counts from the part before
 * part       = size of a run | -(number of an earlier layout, from 1)
 * </pre>
 *
 * Sizes and true bounds are never sent: the receiver computes them, so they can be trusted in a range check.
 */
public final class TypeCodec {
    /** The longest form that is written or read. */
    public static final int MOST_BYTES = 32 << 20;
    /** The most repetitions and lists in one form, which also bounds its nesting. */
    public static final int MOST_LAYOUTS = 1 << 18;

    private static final List<Type> PREDEFINED = List.of(
            Type.BYTE,
            Type.SIGNED_BYTE,
            Type.BOOLEAN,
            Type.CHAR,
            Type.SHORT,
            Type.INT,
            Type.LONG,
            Type.FLOAT,
            Type.DOUBLE,
            Type.PACKED,
            Type.FLOAT_COMPLEX,
            Type.DOUBLE_COMPLEX,
            Type.INT2,
            Type.SHORT_INT,
            Type.LONG_INT,
            Type.FLOAT_INT,
            Type.DOUBLE_INT,
            Type.SHORT2,
            Type.LONG2,
            Type.FLOAT2,
            Type.DOUBLE2,
            Type.LB,
            Type.UB);

    private TypeCodec() {}

    /** A number from 1 to 63 for a predefined type, and 0 for any other. */
    public static int codeOf(@Nullable Type type) {
        return type == null ? 0 : PREDEFINED.indexOf(type) + 1;
    }

    /** The predefined type with this code. */
    public static Type ofCode(long code) {
        if (code < 1 || code > PREDEFINED.size()) {
            throw malformed("no predefined type has the code " + code);
        }
        return PREDEFINED.get((int) code - 1);
    }

    /** The type's form, which is made once and must not be changed. */
    public static byte[] encode(Type type) {
        byte[] form = type.wireForm();
        if (form == null) {
            form = new Writer().write(type);
            type.rememberWireForm(form);
        }
        return form;
    }

    /** Reads all that remains of the buffer as one type. Anything malformed gives an error of class TYPE. */
    public static Type decode(ByteBuffer form) {
        if (form.remaining() > MOST_BYTES) {
            throw malformed("it has " + form.remaining() + " bytes, but the limit is " + MOST_BYTES);
        }
        try {
            long code = number(form);
            Type type = code == 0 ? derived(form) : ofCode(code);
            if (form.hasRemaining()) {
                throw malformed(form.remaining() + " bytes follow its end");
            }
            return type;
        } catch (BufferUnderflowException e) {
            throw malformed("it ends too early");
        } catch (MpiError e) {
            throw e.errorClass() == ErrorClass.TYPE ? e : malformed(e.getMessage());
        }
    }

    private static Type derived(ByteBuffer form) {
        long code = number(form);
        Type madeOf = code == 0 ? null : ofCode(code);
        long lb = number(form);
        Bounds bounds = new Bounds(lb, SizeArithmetic.sum(lb, number(form)), true, true, 1);
        long firstByte = number(form);
        long count = number(form);
        if (count < 0 || count > MOST_LAYOUTS) {
            throw malformed("it has " + count + " layouts, but the limit is " + MOST_LAYOUTS);
        }
        List<Layout> layouts = new ArrayList<>();
        while (layouts.size() < count) {
            layouts.add(layout(form, layouts));
        }
        Layout layout = part(form, layouts);
        if (madeOf != null && (madeOf.size() == 0 || layout.size % madeOf.size() != 0)) {
            throw malformed("its " + layout.size + " bytes are no whole number of " + madeOf);
        }
        Type.Content content = (madeOf == null ? Type.BYTE : madeOf).content();
        return new Type("remote type", Type.Form.DERIVED, content, madeOf, bounds, layout, firstByte);
    }

    private static Layout layout(ByteBuffer form, List<Layout> earlier) {
        long count = number(form);
        if (count > 0) {
            long stride = number(form);
            return part(form, earlier).repeat(count, stride);
        }
        LayoutBuilder list = new LayoutBuilder();
        long offset = 0;
        for (long i = 0; i < -count; i++) {
            offset = SizeArithmetic.sum(offset, number(form));
            list.addWhole(offset, part(form, earlier));
        }
        return list.build();
    }

    private static Layout part(ByteBuffer form, List<Layout> earlier) {
        long part = number(form);
        if (-part > earlier.size()) {
            throw malformed("it refers to layout " + -part + " of " + earlier.size());
        }
        return part >= 0 ? Layout.run(part) : earlier.get((int) -part - 1);
    }

    private static long number(ByteBuffer form) {
        long bits = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = form.get();
            bits |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return SizeArithmetic.check(bits >>> 1 ^ -(bits & 1));
            }
        }
        throw malformed("a number has more than 64 bits");
    }

    private static MpiError malformed(String why) {
        return new MpiError(ErrorClass.TYPE, "a peer's description of a datatype is malformed: " + why);
    }

    private static final class Writer {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private final IdentityHashMap<Layout, Integer> numbers = new IdentityHashMap<>();

        byte[] write(Type type) {
            number(codeOf(type));
            if (!type.isPredefined()) {
                number(codeOf(type.madeOf()));
                number(type.lb());
                number(type.extent());
                number(type.firstByte());
                List<Layout> layouts = innermostFirst(type.layout());
                number(layouts.size());
                for (Layout layout : layouts) {
                    layout(layout);
                    if (out.size() > MOST_BYTES - 10 || layouts.size() > MOST_LAYOUTS) {
                        throw new MpiError(
                                ErrorClass.TYPE,
                                "the datatype " + type + " is too intricate to send to a peer: the limits are "
                                        + MOST_BYTES + " bytes of description and " + MOST_LAYOUTS
                                        + " distinct nested parts");
                    }
                }
                part(type.layout(), type.size());
            }
            return out.toByteArray();
        }

        private List<Layout> innermostFirst(Layout root) {
            List<Layout> found = new ArrayList<>();
            discover(root, found);
            for (int i = 0; i < found.size(); i++) {
                Layout layout = found.get(i);
                discover(layout.repeated, found);
                for (int part = 0; part < layout.offsets.length; part++) {
                    discover(layout.part(part), found);
                }
            }
            found.sort(Comparator.comparingInt(layout -> layout.depth));
            for (int i = 0; i < found.size(); i++) {
                numbers.put(found.get(i), i + 1);
            }
            return found;
        }

        private void discover(@Nullable Layout layout, List<Layout> found) {
            if (layout != null && !layout.isRun() && numbers.put(layout, 0) == null) {
                found.add(layout);
            }
        }

        private void layout(Layout layout) {
            Layout repeated = layout.repeated;
            if (repeated != null) {
                number(layout.count);
                number(layout.stride);
                part(repeated, repeated.size);
                return;
            }
            number(-layout.count);
            for (int i = 0; i < layout.count; i++) {
                number(i == 0 ? 0 : layout.offsets[i] - layout.offsets[i - 1]);
                part(layout.part(i), layout.sizeOfPart(i));
            }
        }

        private void part(@Nullable Layout part, long size) {
            Integer number = numbers.get(part);
            number(number == null ? size : -number);
        }

        private void number(long value) {
            long bits = value << 1 ^ value >> 63;
            for (; (bits & ~0x7fL) != 0; bits >>>= 7) {
                out.write((int) bits | 0x80);
            }
            out.write((int) bits);
        }
    }
}
