package mpi;

import static mpi.Calls.API;

import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.type.ArrayTypes;
import org.braidmpi.datatype.type.Primitive;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.Types;
import org.braidmpi.runtime.comm.Attributes;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Keyvals;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one item of a message. Derive new types from the constants of {@link MPI}, and {@link #commit} one
 * before data moves with it.
 *
 * <p>A type's <i>base</i> is the primitive of which it is made, or {@code byte} for a struct or a pair type. Sizes and
 * bounds are answered in elements of the base, so that {@code MPI.DOUBLE.getExtent()} is 1. An answer that does not
 * fit an {@code int} is {@link MPI#UNDEFINED}.
 */
public final class Datatype implements Freeable, Cloneable {
    private final boolean predefined;

    /** It outlives {@link #free}, for the reductions that are still in flight. */
    private final @Nullable Primitive base;
    /** Null once freed. */
    private @Nullable Type type;
    /** The same type once committed, so that a message checks one field. */
    private @Nullable Type ready;

    private volatile String name = "";
    private @Nullable Attributes attributes;
    /** Ranks that are threads share a predefined type, but not the name they give it. */
    private @Nullable Map<Rank, String> namesByRank;

    /** A predefined type, or with null the null type. */
    Datatype(@Nullable Type type) {
        predefined = true;
        base = type == null ? null : type.base();
        this.type = type;
        ready = type;
    }

    Datatype(Type type, boolean committed) {
        predefined = false;
        base = type.base();
        this.type = type;
        ready = committed ? type : null;
    }

    /** The type behind an argument that describes data to move. */
    static Type committed(ErrorScope scope, String call, String argument, @Nullable Datatype datatype)
            throws MPIException {
        Type type = datatype == null ? null : datatype.ready;
        return type != null ? type : API.call(scope, call, () -> committed(argument, datatype));
    }

    static Type committed(String argument, @Nullable Datatype datatype) {
        Type type = datatype == null ? null : datatype.ready;
        if (type == null) {
            throw new MpiError(
                    ErrorClass.TYPE, argument + " is " + defined(argument, datatype) + ", which was not committed");
        }
        return type;
    }

    /** The type behind an argument that need not be committed. */
    static Type defined(String argument, @Nullable Datatype datatype) {
        if (datatype == null || datatype.type == null) {
            String what = datatype == null ? "null" : datatype.predefined ? "MPI.DATATYPE_NULL" : "a freed datatype";
            throw new MpiError(ErrorClass.TYPE, argument + " is " + what);
        }
        return datatype.type;
    }

    /** As {@link #defined(String, Datatype)}, with the error handled. */
    static Type defined(String call, String argument, @Nullable Datatype datatype) throws MPIException {
        return API.local(call, () -> defined(argument, datatype));
    }

    /** The base of an argument, which may have been freed. */
    static Primitive baseOf(String argument, @Nullable Datatype datatype) {
        return datatype != null && datatype.base != null
                ? datatype.base
                : defined(argument, datatype).base();
    }

    /** {@code count} items in a row. */
    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        return derive("createContiguous", oldType, old -> Types.contiguous(count, old));
    }

    /** {@code count} blocks of {@code blockLength} items, whose starts are {@code stride} items apart. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return derive("createVector", oldType, old -> Types.vector(count, blockLength, stride, old));
    }

    /** As {@link #createVector}, with the stride in bytes. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return derive("createHVector", oldType, old -> Types.hvector(count, blockLength, stride, old));
    }

    /** One block for each entry of {@code blockLengths}, at a displacement that counts items. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        return derive("createIndexed", oldType, old -> Types.indexed(blockLengths, displacements, old));
    }

    /** As {@link #createIndexed}, with the displacements in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        return derive("createHIndexed", oldType, old -> Types.hindexed(blockLengths, displacements, 1, old));
    }

    /**
     * Blocks of different types, at displacements in bytes. The extent is rounded up to the widest element. {@link
     * Struct} is an easier way to the same.
     */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        return API.local("createStruct", () -> {
            if (types == null) {
                throw new MpiError(ErrorClass.ARG, "types is null, but must be an array");
            }
            Type[] members = new Type[blockLengths == null ? 0 : Math.min(types.length, blockLengths.length)];
            Arrays.setAll(members, i -> defined("types[" + i + "]", types[i]));
            return new Datatype(Types.struct(blockLengths, displacements, 1, members), false);
        });
    }

    /** The same data with another lower bound and extent, both in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        return derive("createResized", oldType, old -> Types.resized(old, lb, extent));
    }

    /**
     * A box within a multi-dimensional array. Its extent is that of the whole array.
     *
     * @param sizes the array's length in each dimension
     * @param subsizes the box's length in each dimension
     * @param starts the box's first index in each dimension
     * @param order {@link MPI#ORDER_C} if the last index varies fastest, {@link MPI#ORDER_FORTRAN} if the first does
     */
    public static Datatype createSubarray(int[] sizes, int[] subsizes, int[] starts, int order, Datatype oldType)
            throws MPIException {
        return derive("createSubarray", oldType, old -> ArrayTypes.subarray(sizes, subsizes, starts, order, old));
    }

    /**
     * One process's share of a multi-dimensional array that is dealt out over a grid. Its extent is that of the whole
     * array.
     *
     * @param size the number of processes
     * @param rank the process, counted along the grid's last dimension first
     * @param sizes the array's length in each dimension
     * @param distributions {@link MPI#DISTRIBUTE_BLOCK}, {@link MPI#DISTRIBUTE_CYCLIC} or {@link MPI#DISTRIBUTE_NONE}
     * for each dimension
     * @param blockSizes the items dealt at a time in each dimension, or {@link MPI#DISTRIBUTE_DFLT_DARG}
     * @param grid the number of processes in each dimension
     * @param order as for {@link #createSubarray}
     */
    public static Datatype createDarray(
            int size,
            int rank,
            int[] sizes,
            int[] distributions,
            int[] blockSizes,
            int[] grid,
            int order,
            Datatype oldType)
            throws MPIException {
        return derive(
                "createDarray",
                oldType,
                old -> ArrayTypes.darray(size, rank, sizes, distributions, blockSizes, grid, order, old));
    }

    /** Where an item begins, relative to its displacement 0. */
    public int getLb() throws MPIException {
        Type own = own("getLb");
        return inElements(own.lb(), own);
    }

    /** The distance from one item to the next. */
    public int getExtent() throws MPIException {
        Type own = own("getExtent");
        return inElements(own.extent(), own);
    }

    /** Where an item's lowest data lies, whatever its bounds were resized to. */
    public int getTrueLb() throws MPIException {
        Type own = own("getTrueLb");
        return inElements(own.trueLb(), own);
    }

    /** The span of an item's data, whatever its bounds were resized to. */
    public int getTrueExtent() throws MPIException {
        Type own = own("getTrueExtent");
        return inElements(own.trueExtent(), own);
    }

    /** The data in one item, without its gaps. */
    public int getSize() throws MPIException {
        Type own = own("getSize");
        return inElements(own.size(), own);
    }

    /** Makes the type ready to move data. Doing so again changes nothing. */
    public void commit() throws MPIException {
        Type own = own("commit");
        if (own.trueLb() < 0 || own.extent() < 0) {
            Views.noteBackwardType();
        }
        ready = own;
    }

    /** Makes this the null type. Operations in flight, and types derived from it, are not affected. */
    @Override
    public void free() throws MPIException {
        API.local("free", () -> {
            Type own = defined("the datatype", this);
            if (predefined) {
                throw new MpiError(
                        ErrorClass.TYPE, "the datatype is " + own + ", and a predefined one cannot be freed");
            }
            return own;
        });
        close();
    }

    /** Frees the type, unless it is predefined or was freed. It never fails. */
    @Override
    public void close() {
        if (!predefined) {
            type = null;
            ready = null;
        }
    }

    /** Whether this is {@link MPI#DATATYPE_NULL} or was freed. */
    public boolean isNull() {
        return type == null;
    }

    /** As {@link #dup}, but a failure is wrapped in a {@code RuntimeException}. */
    @Override
    public Datatype clone() {
        return Calls.unchecked(this::dup);
    }

    /** An equal type with copies of the attributes and no name. It is committed if this one is. */
    public Datatype dup() throws MPIException {
        Datatype copy = new Datatype(own("dup"), ready != null);
        if (predefined || attributes != null) {
            ErrorScope world = API.world("dup");
            API.run(world, "dup", () -> copy.attributes(world.rank()).copyFrom(attributes(world.rank())));
        }
        return copy;
    }

    /** Names the type at this rank. A name is cut to fewer than {@link MPI#MAX_OBJECT_NAME} characters. */
    public void setName(String name) throws MPIException {
        own("setName");
        String kept = API.local("setName", () -> Calls.objectName(name));
        if (predefined) {
            namesByRank().put(API.rank("setName"), kept);
        } else {
            this.name = kept;
        }
    }

    /** The name last set; at first C's name for a predefined type, and "" for any other. */
    public String getName() throws MPIException {
        Type own = own("getName");
        return predefined ? namesByRank().getOrDefault(API.rank("getName"), nameInC(own)) : name;
    }

    /** A new key for the attributes of datatypes. */
    public static int createKeyval() throws MPIException {
        ErrorScope world = API.world("createKeyval");
        return API.call(world, "createKeyval", () -> world.rank().keyvals().create(Keyvals.Kind.DATATYPE));
    }

    /** Gives up a key. */
    public static void freeKeyval(int keyval) throws MPIException {
        ErrorScope world = API.world("freeKeyval");
        API.run(world, "freeKeyval", () -> world.rank().keyvals().free(Keyvals.Kind.DATATYPE, keyval));
    }

    /** Attaches a copy of a serializable value to the type, at this rank. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        Rank rank = API.rank("setAttr");
        API.run(rank.world(), "setAttr", () -> attributes(rank).set(rank, keyval, value));
    }

    /** A copy of the value attached under a key, or null if there is none. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        Rank rank = API.rank("getAttr");
        return API.<@Nullable Object>call(
                rank.world(), "getAttr", () -> attributes(rank).get(rank, keyval));
    }

    /** Removes the value attached under a key, if there is one. */
    public void deleteAttr(int keyval) throws MPIException {
        Rank rank = API.rank("deleteAttr");
        API.run(rank.world(), "deleteAttr", () -> attributes(rank).delete(rank, keyval));
    }

    /** How the type was made, for people to read. */
    @Override
    public String toString() {
        return type == null ? "DATATYPE_NULL" : type.toString();
    }

    private Attributes attributes(Rank rank) {
        defined("the datatype", this);
        if (predefined) {
            return rank.keyvals().attributesOf(this, Keyvals.Kind.DATATYPE);
        }
        if (attributes == null) {
            attributes = new Attributes(Keyvals.Kind.DATATYPE);
        }
        return attributes;
    }

    private synchronized Map<Rank, String> namesByRank() {
        if (namesByRank == null) {
            namesByRank = Collections.synchronizedMap(new WeakHashMap<>());
        }
        return namesByRank;
    }

    private static String nameInC(Type type) {
        return switch (type.toString()) {
            case "BYTE", "BOOLEAN" -> "MPI_UINT8_T";
            case "CHAR" -> "MPI_UINT16_T";
            case "SHORT" -> "MPI_INT16_T";
            case "INT" -> "MPI_INT32_T";
            case "LONG" -> "MPI_INT64_T";
            case "INT2" -> "MPI_2INT";
            case "FLOAT_COMPLEX" -> "MPI_C_COMPLEX";
            case "DOUBLE_COMPLEX" -> "MPI_C_DOUBLE_COMPLEX";
            default -> "MPI_" + type;
        };
    }

    static int inElements(long bytes, Type type) {
        long elements = bytes / type.base().width();
        return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
    }

    private Type own(String call) throws MPIException {
        return defined(call, "the datatype", this);
    }

    private static Datatype derive(String call, Datatype oldType, Function<Type, Type> constructor)
            throws MPIException {
        return API.local(call, () -> new Datatype(constructor.apply(defined("oldType", oldType)), false));
    }

    /** For a collective, which may ignore the argument at this rank: null unless it can describe data to move. */
    static @Nullable Type ifCommitted(@Nullable Datatype datatype) {
        return datatype == null ? null : datatype.ready;
    }

    static @Nullable Type @Nullable [] ifCommitted(@Nullable Datatype @Nullable [] datatypes) {
        if (datatypes == null) {
            return null;
        }
        @Nullable Type[] types = new Type[datatypes.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = ifCommitted(datatypes[i]);
        }
        return types;
    }
}
