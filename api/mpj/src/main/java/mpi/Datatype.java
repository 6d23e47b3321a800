package mpi;

import static mpi.Calls.API;

import java.util.function.Function;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.runtime.comm.Arguments;
import org.jspecify.annotations.Nullable;

/**
 * Which elements of an array make one item of a message. Every size, bound and displacement counts array elements,
 * never bytes, and all elements of a datatype have one base type.
 */
public abstract class Datatype {
    /** The base type's number: 1 to 8 for BYTE, CHAR, SHORT, BOOLEAN, INT, LONG, FLOAT and DOUBLE, 12 for OBJECT. */
    public int baseType;

    final Base base;

    /** The runtime's type, in bytes. */
    final Type layout;

    /** From elements to bytes. */
    final int shift;

    /** A datatype with no data, like {@link MPI#NULL}. */
    public Datatype() {
        this(Base.NULL, Base.NULL.element);
    }

    private Datatype(Base base, Type layout) {
        this.base = base;
        this.layout = layout;
        baseType = base.ordinal();
        shift = Integer.numberOfTrailingZeros(base.width());
    }

    static Datatype basic(Base base) {
        return new Made(base, base.element);
    }

    /** INT2 is not the runtime's own, which a byte array would hold as well. */
    static Datatype pair(Base base) {
        return new Made(base, Types.contiguous(2, base.element));
    }

    /** Checks an argument. */
    static Datatype given(String name, @Nullable Datatype type) {
        if (type == null || type.base == Base.NULL) {
            throw new MpiError(ErrorClass.TYPE, name + (type == null ? " is null" : " is MPI.NULL"));
        }
        return type;
    }

    /** For a collective, which may ignore the argument at this rank: null unless it can describe data. */
    static @Nullable Type layoutOf(@Nullable Datatype type) {
        return type == null || type.base == Base.NULL ? null : type.layout;
    }

    /** As {@link #bytes}, for such an argument. */
    static long bytesOf(@Nullable Datatype type, int elements) {
        return type == null ? 0 : type.bytes(elements);
    }

    final boolean holdsObjects() {
        return base == Base.OBJECT;
    }

    /** MPJ Express casts an array to that of the type's primitive, and takes no other. */
    final void requireArray(String name, @Nullable Object buf, int count) {
        BufferCheck.matching(name, buf, count, layout);
    }

    final long bytes(int elements) {
        return (long) elements << shift;
    }

    /** The same as {@link #baseType}. */
    public int getType() {
        return baseType;
    }

    /** The bytes of one element; 0 for objects and markers. */
    public int getByteSize() {
        return holdsObjects() ? 0 : (int) base.element.size();
    }

    /** The distance from one item to the next. */
    public int Extent() throws MPIException {
        return (int) (layout.extent() >> shift);
    }

    /** The elements of one item. */
    public int Size() throws MPIException {
        return (int) (layout.size() >> shift);
    }

    /** The lower bound. */
    public int Lb() throws MPIException {
        return (int) (layout.lb() >> shift);
    }

    /** The upper bound. */
    public int Ub() throws MPIException {
        return (int) (layout.ub() >> shift);
    }

    /** Does nothing: a datatype is ready when it is made. */
    public void Commit() throws MPIException {}

    /** Does nothing: a datatype holds only memory that the collector frees. */
    public void free() {}

    /** So many items in a row. */
    public static Datatype Contiguous(int count, Datatype oldtype) throws MPIException {
        return derive("Contiguous", oldtype, old -> Types.contiguous(count, old));
    }

    /** Equal blocks, {@code stride} extents of {@code oldtype} apart. */
    public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype) throws MPIException {
        return derive("Vector", oldtype, old -> Types.vector(count, blocklength, stride, old));
    }

    /** Equal blocks, {@code stride} array elements apart. */
    public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype) throws MPIException {
        return derive("Hvector", oldtype, old -> Types.hvector(count, blocklength, oldtype.bytes(stride), old));
    }

    /** Blocks whose displacements count extents of {@code oldtype}. */
    public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype) throws MPIException {
        return derive("Indexed", oldtype, old -> Types.indexed(blocklengths, displacements, old));
    }

    /** Blocks whose displacements count array elements. */
    public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype) throws MPIException {
        return derive(
                "Hindexed", oldtype, old -> Types.hindexed(blocklengths, displacements, oldtype.base.width(), old));
    }

    /** Blocks of datatypes that have one base type, and of the markers {@link MPI#LB} and {@link MPI#UB}. */
    public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types) throws MPIException {
        return API.local("Struct", () -> {
            int count = Arguments.given("blocklengths", blocklengths).length;
            Arguments.requireLength("types", Arguments.given("types", types).length, count);
            Base common = Base.LB;
            for (int i = 0; i < count; i++) {
                Base next = given("types[" + i + "]", types[i]).base;
                if (common.isMarker()) {
                    common = next;
                } else if (next != common && !next.isMarker()) {
                    throw new MpiError(
                            ErrorClass.TYPE,
                            "types[" + i + "] is made of " + next + ", but an earlier member of " + common);
                }
            }
            Type[] members = new Type[count];
            for (int i = 0; i < count; i++) {
                members[i] = types[i].layoutAmong(common);
            }
            return made(common, Types.struct(blocklengths, displacements, common.width(), members));
        });
    }

    /** A datatype of nothing but markers learns the width of its elements only now. */
    private Type layoutAmong(Base common) {
        return base.isMarker() && !layout.isPredefined()
                ? Types.resized(layout, layout.lb() * common.width(), layout.extent() * common.width())
                : layout;
    }

    private static Datatype derive(String call, Datatype oldtype, Function<Type, Type> constructor) {
        return API.local(call, () -> made(given("oldtype", oldtype).base, constructor.apply(oldtype.layout)));
    }

    private static Datatype made(Base base, Type layout) {
        long largest = Math.max(
                Math.max(layout.size(), Math.abs(layout.extent())),
                Math.max(Math.abs(layout.lb()), Math.abs(layout.ub())));
        if (largest / base.width() > Integer.MAX_VALUE) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "the datatype would have " + largest / base.width() + " elements, which is more than an array can");
        }
        return new Made(base, layout);
    }

    private static final class Made extends Datatype {
        Made(Base base, Type layout) {
            super(base, layout);
        }
    }
}
