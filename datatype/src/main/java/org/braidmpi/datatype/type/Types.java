package org.braidmpi.datatype.type;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type.Bounds;
import org.jspecify.annotations.Nullable;

/**
 * MPI's datatype constructors. They check their arguments, and the result is ready to use. {@link ArrayTypes} has those
 * for parts of arrays.
 */
public final class Types {
    private Types() {}

    public static Type contiguous(long count, Type old) {
        return new TypeBuilder().add(0, count("count", count), old).build("contiguous", old);
    }

    /** The stride counts extents of {@code old}. */
    public static Type vector(long count, long blockLength, long stride, Type old) {
        return strided("vector", count, blockLength, count > 1 ? SizeArithmetic.product(stride, old.extent()) : 0, old);
    }

    /** The stride counts bytes. */
    public static Type hvector(long count, long blockLength, long stride, Type old) {
        return strided("hvector", count, blockLength, stride, old);
    }

    /** The displacements count extents of {@code old}. */
    public static Type indexed(int @Nullable [] blockLengths, int @Nullable [] displacements, Type old) {
        return blocks("indexed", blockLengths, displacements, old.extent(), old);
    }

    /** The displacements count units of {@code unit} bytes. */
    public static Type hindexed(int @Nullable [] blockLengths, int @Nullable [] displacements, int unit, Type old) {
        return blocks("hindexed", blockLengths, displacements, unit, old);
    }

    /** The displacements count units of {@code unit} bytes. Members may be {@link Type#LB} and {@link Type#UB}. */
    public static Type struct(int @Nullable [] blockLengths, int @Nullable [] displacements, int unit, Type[] types) {
        int[] lengths = entries("blockLengths", blockLengths, 0);
        int[] places = entries("displacements", displacements, lengths.length);
        requireEntries("types", types.length, lengths.length);
        TypeBuilder builder = new TypeBuilder();
        for (int i = 0; i < lengths.length; i++) {
            builder.add((long) places[i] * unit, blockLength(lengths, i), types[i]);
        }
        return builder.buildStruct();
    }

    /** The same data with other bounds, in bytes. */
    public static Type resized(Type old, long lb, long extent) {
        return rebound(
                "resized",
                old,
                new Bounds(
                        lb,
                        SizeArithmetic.sum(lb, extent),
                        true,
                        true,
                        old.bounds().alignment()));
    }

    /** A derived type that equals {@code old} in all else. */
    public static Type duplicate(Type old) {
        return old.isPredefined() ? rebound("duplicate", old, old.bounds()) : old;
    }

    static Type rebound(String name, Type old, Bounds bounds) {
        Type madeOf = old.form() == Type.Form.MARKER ? null : old.madeOf();
        return new Type(name, Type.Form.DERIVED, old.content(), madeOf, bounds, old.layout(), old.firstByte());
    }

    /** An array argument, which must have at least {@code needed} entries. */
    static int[] entries(String name, int @Nullable [] array, int needed) {
        if (array == null) {
            throw new MpiError(ErrorClass.ARG, name + " is null, but must be an array");
        }
        requireEntries(name, array.length, needed);
        return array;
    }

    private static void requireEntries(String name, int length, int needed) {
        if (length < needed) {
            throw new MpiError(ErrorClass.ARG, name + " has " + length + " entries, but needs " + needed);
        }
    }

    private static Type strided(String name, long count, long blockLength, long stride, Type old) {
        count("count", count);
        if (blockLength < 0) {
            throw negative(ErrorClass.ARG, "blockLength", blockLength);
        }
        return new TypeBuilder().add(0, count, stride, blockLength, old).build(name, old);
    }

    private static Type blocks(
            String name, int @Nullable [] blockLengths, int @Nullable [] displacements, long unit, Type old) {
        int[] lengths = entries("blockLengths", blockLengths, 0);
        int[] places = entries("displacements", displacements, lengths.length);
        TypeBuilder builder = new TypeBuilder();
        for (int i = 0; i < lengths.length; i++) {
            builder.add(SizeArithmetic.product(places[i], unit), blockLength(lengths, i), old);
        }
        return builder.build(name, old);
    }

    private static int blockLength(int[] lengths, int index) {
        if (lengths[index] < 0) {
            throw negative(ErrorClass.ARG, "blockLengths[" + index + "]", lengths[index]);
        }
        return lengths[index];
    }

    private static long count(String name, long count) {
        if (count < 0) {
            throw negative(ErrorClass.COUNT, name, count);
        }
        return count;
    }

    private static MpiError negative(ErrorClass errorClass, String name, long value) {
        return new MpiError(errorClass, name + " is " + value + ", but must not be negative");
    }
}
