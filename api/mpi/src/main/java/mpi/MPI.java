package mpi;

import static mpi.Calls.API;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.shm.SharedHeap;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.BufferedSends;
import org.braidmpi.runtime.comm.Environment;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.instance.RankSlot;
import org.jspecify.annotations.Nullable;

/** Starts and ends MPI, and holds its predefined objects and constants. */
public final class MPI {
    /** Every rank of the job. */
    public static final Intracomm COMM_WORLD = new Intracomm(Comm.Predefined.WORLD);

    /** This rank alone. */
    public static final Intracomm COMM_SELF = new Intracomm(Comm.Predefined.SELF);

    /** Thread level: the program has one thread. */
    public static final int THREAD_SINGLE = late(0);

    /** Thread level: only the thread that called Init calls MPI. */
    public static final int THREAD_FUNNELED = late(1);

    /** Thread level: any thread calls MPI, but one at a time. */
    public static final int THREAD_SERIALIZED = late(2);

    /** Thread level: any threads call MPI at once. */
    public static final int THREAD_MULTIPLE = late(3);

    /** Topology: a grid. */
    public static final int CART = late(1);

    /** Topology: a graph that every rank knows whole. */
    public static final int GRAPH = late(2);

    /** Topology: a graph of which each rank knows its own edges. */
    public static final int DIST_GRAPH = late(3);

    /** As a source, matches every sender. */
    public static final int ANY_SOURCE = late(-1);

    /** As a receive's tag, matches every tag. */
    public static final int ANY_TAG = late(-1);

    /** A rank that is not there: a transfer with it ends at once and moves nothing. */
    public static final int PROC_NULL = late(-2);

    /** What the root itself passes as the root of a collective on an intercommunicator. */
    public static final int ROOT = late(-4);

    /** An answer that does not exist, or the colour of a rank that joins no communicator. */
    public static final int UNDEFINED = late(-32766);

    /** Comparison: one and the same communicator, or groups with the same members in the same order. */
    public static final int IDENT = late(0);

    /** Comparison: distinct communicators with the same members in the same order. */
    public static final int CONGRUENT = late(1);

    /** Comparison: the same members in another order. */
    public static final int SIMILAR = late(2);

    /** Comparison: different members. */
    public static final int UNEQUAL = late(3);

    /** Attribute key: the largest tag. */
    public static final int TAG_UB = late(0);

    /** Attribute key: the rank of the host process, which is {@link #PROC_NULL}. */
    public static final int HOST = late(1);

    /** Attribute key: a rank that can do I/O, which is {@link #ANY_SOURCE} because all can. */
    public static final int IO = late(2);

    /** Attribute key: whether all ranks' clocks agree, as a {@code Boolean}. */
    public static final int WTIME_IS_GLOBAL = late(3);

    /** Attribute key: which program of the launcher's command line this rank runs. */
    public static final int APPNUM = late(4);

    /** Attribute key: the largest error code. */
    public static final int LASTUSEDCODE = late(5);

    /** Attribute key: how many ranks the job's hosts have room for. */
    public static final int UNIVERSE_SIZE = late(6);

    /** Attribute key of a window: where its memory starts. */
    public static final int WIN_BASE = late(7);

    /** Attribute key of a window: its size in bytes. */
    public static final int WIN_SIZE = late(8);

    /** Attribute key of a window: the bytes in one unit of displacement. */
    public static final int WIN_DISP_UNIT = late(9);

    /** A value that is never an attribute key. */
    public static final int KEYVAL_INVALID = late(-1);

    /** The major version of the MPI standard. */
    public static final int VERSION = late(3);

    /** The minor version of the MPI standard. */
    public static final int SUBVERSION = late(1);

    /** The bytes to allow for each buffered message, beside its data. */
    public static final int BSEND_OVERHEAD = late(BufferedSends.OVERHEAD);

    /** Names of objects are cut to fewer characters than this. */
    public static final int MAX_OBJECT_NAME = late(64);

    /** No port name is longer. */
    public static final int MAX_PORT_NAME = late(1024);

    /** No name of a data representation is longer. */
    public static final int MAX_DATAREP_STRING = late(128);

    /** No key of an {@link Info} is longer. */
    public static final int MAX_INFO_KEY = late(36);

    /** No value of an {@link Info} is longer. */
    public static final int MAX_INFO_VAL = late(256);

    /** Array order: the last index changes fastest. */
    public static final int ORDER_C = late(0);

    /** Array order: the first index changes fastest. */
    public static final int ORDER_FORTRAN = late(1);

    /** Distribution: one block for each rank. */
    public static final int DISTRIBUTE_BLOCK = late(0);

    /** Distribution: blocks are dealt out in turn. */
    public static final int DISTRIBUTE_CYCLIC = late(1);

    /** Distribution: the dimension is not divided. */
    public static final int DISTRIBUTE_NONE = late(2);

    /** Distribution: the default block size. */
    public static final int DISTRIBUTE_DFLT_DARG = late(-1);

    /** File mode: create the file if it is missing. */
    public static final int MODE_CREATE = late(1);

    /** File mode: read only. */
    public static final int MODE_RDONLY = late(2);

    /** File mode: write only. */
    public static final int MODE_WRONLY = late(4);

    /** File mode: read and write. */
    public static final int MODE_RDWR = late(8);

    /** File mode: delete the file when it is closed. */
    public static final int MODE_DELETE_ON_CLOSE = late(16);

    /** File mode: nobody else opens the file meanwhile. */
    public static final int MODE_UNIQUE_OPEN = late(32);

    /** File mode: fail if the file to be created exists. */
    public static final int MODE_EXCL = late(64);

    /** File mode: all pointers start at the end. */
    public static final int MODE_APPEND = late(128);

    /** File mode: only the shared pointer is used. */
    public static final int MODE_SEQUENTIAL = late(256);

    /** As a view's displacement, the present place of the shared pointer. */
    public static final int DISPLACEMENT_CURRENT = late(-54278278);

    /** Seek from the start of the view. */
    public static final int SEEK_SET = late(600);

    /** Seek from the present position. */
    public static final int SEEK_CUR = late(602);

    /** Seek from the end of the file. */
    public static final int SEEK_END = late(604);

    /** Window assertion: the other side is known to be ready. */
    public static final int MODE_NOCHECK = late(1);

    /** Window assertion: this fence ends no operations. */
    public static final int MODE_NOPRECEDE = late(2);

    /** Window assertion: nobody will write to this rank's window in the coming epoch. */
    public static final int MODE_NOPUT = late(4);

    /** Window assertion: this rank has not written to its own window in the past epoch. */
    public static final int MODE_NOSTORE = late(8);

    /** Window assertion: no operations follow this fence. */
    public static final int MODE_NOSUCCEED = late(16);

    /** A lock on a window that one rank holds alone. */
    public static final int LOCK_EXCLUSIVE = late(1);

    /** A lock on a window that many ranks may hold. */
    public static final int LOCK_SHARED = late(2);

    /** No error. */
    public static final int SUCCESS = late(0);

    /** Error class: a buffer is missing, too small or read-only. */
    public static final int ERR_BUFFER = ErrorClass.BUFFER.code();

    /** Error class: a count is negative or too large. */
    public static final int ERR_COUNT = ErrorClass.COUNT.code();

    /** Error class: a datatype is null, not committed or wrong for the array. */
    public static final int ERR_TYPE = ErrorClass.TYPE.code();

    /** Error class: a tag is out of range. */
    public static final int ERR_TAG = ErrorClass.TAG.code();

    /** Error class: a communicator is null or of the wrong kind. */
    public static final int ERR_COMM = ErrorClass.COMM.code();

    /** Error class: a rank is not in the group. */
    public static final int ERR_RANK = ErrorClass.RANK.code();

    /** Error class: a request or message is in the wrong state. */
    public static final int ERR_REQUEST = ErrorClass.REQUEST.code();

    /** Error class: a root is not in the group. */
    public static final int ERR_ROOT = ErrorClass.ROOT.code();

    /** Error class: a group is null or has the wrong members. */
    public static final int ERR_GROUP = ErrorClass.GROUP.code();

    /** Error class: an operation is null or not defined for the datatype. */
    public static final int ERR_OP = ErrorClass.OP.code();

    /** Error class: a communicator lacks the topology that the call needs. */
    public static final int ERR_TOPOLOGY = ErrorClass.TOPOLOGY.code();

    /** Error class: the dimensions of a grid are wrong. */
    public static final int ERR_DIMS = ErrorClass.DIMS.code();

    /** Error class: some other argument is wrong. */
    public static final int ERR_ARG = ErrorClass.ARG.code();

    /** Error class: the cause is not known. */
    public static final int ERR_UNKNOWN = ErrorClass.UNKNOWN.code();

    /** Error class: a message is longer than its receive allows. */
    public static final int ERR_TRUNCATE = ErrorClass.TRUNCATE.code();

    /** Error class: a known cause that has no class of its own. */
    public static final int ERR_OTHER = ErrorClass.OTHER.code();

    /** Error class: a fault in the library. */
    public static final int ERR_INTERN = ErrorClass.INTERN.code();

    /** Error class: one of several requests failed. */
    public static final int ERR_IN_STATUS = ErrorClass.IN_STATUS.code();

    /** Error class: a request has neither failed nor finished. */
    public static final int ERR_PENDING = ErrorClass.PENDING.code();

    /** Error class: permission for a file was denied. */
    public static final int ERR_ACCESS = ErrorClass.ACCESS.code();

    /** Error class: a file's mode is contradictory. */
    public static final int ERR_AMODE = ErrorClass.AMODE.code();

    /** Error class: a window assertion is wrong. */
    public static final int ERR_ASSERT = ErrorClass.ASSERT.code();

    /** Error class: a file name cannot be used. */
    public static final int ERR_BAD_FILE = ErrorClass.BAD_FILE.code();

    /** Error class: a base address is wrong. */
    public static final int ERR_BASE = ErrorClass.BASE.code();

    /** Error class: data could not be converted for a file. */
    public static final int ERR_CONVERSION = ErrorClass.CONVERSION.code();

    /** Error class: a displacement is wrong. */
    public static final int ERR_DISP = ErrorClass.DISP.code();

    /** Error class: a data representation is defined twice. */
    public static final int ERR_DUP_DATAREP = ErrorClass.DUP_DATAREP.code();

    /** Error class: a file exists already. */
    public static final int ERR_FILE_EXISTS = ErrorClass.FILE_EXISTS.code();

    /** Error class: a file is open elsewhere. */
    public static final int ERR_FILE_IN_USE = ErrorClass.FILE_IN_USE.code();

    /** Error class: a file handle is closed or null. */
    public static final int ERR_FILE = ErrorClass.FILE.code();

    /** Error class: an info key is empty or too long. */
    public static final int ERR_INFO_KEY = ErrorClass.INFO_KEY.code();

    /** Error class: an info has no such key. */
    public static final int ERR_INFO_NOKEY = ErrorClass.INFO_NOKEY.code();

    /** Error class: an info value is wrong. */
    public static final int ERR_INFO_VALUE = ErrorClass.INFO_VALUE.code();

    /** Error class: an info is null. */
    public static final int ERR_INFO = ErrorClass.INFO.code();

    /** Error class: reading or writing failed. */
    public static final int ERR_IO = ErrorClass.IO.code();

    /** Error class: an attribute key is not valid here. */
    public static final int ERR_KEYVAL = ErrorClass.KEYVAL.code();

    /** Error class: a lock type is wrong. */
    public static final int ERR_LOCKTYPE = ErrorClass.LOCKTYPE.code();

    /** Error class: no port is published under a name. */
    public static final int ERR_NAME = ErrorClass.NAME.code();

    /** Error class: memory ran out. */
    public static final int ERR_NO_MEM = ErrorClass.NO_MEM.code();

    /** Error class: ranks disagree about a collective call. */
    public static final int ERR_NOT_SAME = ErrorClass.NOT_SAME.code();

    /** Error class: a disk is full. */
    public static final int ERR_NO_SPACE = ErrorClass.NO_SPACE.code();

    /** Error class: a file is missing. */
    public static final int ERR_NO_SUCH_FILE = ErrorClass.NO_SUCH_FILE.code();

    /** Error class: a port name is wrong. */
    public static final int ERR_PORT = ErrorClass.PORT.code();

    /** Error class: another rank has died. */
    public static final int ERR_PROC_ABORTED = ErrorClass.PROC_ABORTED.code();

    /** Error class: a rank that the call needs has died, in a job under {@code mpirun --with-ft ulfm}. */
    public static final int ERR_PROC_FAILED = ErrorClass.PROC_FAILED.code();

    /** Error class: a rank has died that could have matched a receive from any source. The request is still active. */
    public static final int ERR_PROC_FAILED_PENDING = ErrorClass.PROC_FAILED_PENDING.code();

    /** Error class: the communicator has been {@linkplain Comm#revoke revoked}. */
    public static final int ERR_REVOKED = ErrorClass.REVOKED.code();

    /** Error class: a disk quota is used up. */
    public static final int ERR_QUOTA = ErrorClass.QUOTA.code();

    /** Error class: a file or its file system is read-only. */
    public static final int ERR_READ_ONLY = ErrorClass.READ_ONLY.code();

    /** Error class: accesses to a window conflict. */
    public static final int ERR_RMA_CONFLICT = ErrorClass.RMA_CONFLICT.code();

    /** Error class: a window is used outside the right epoch. */
    public static final int ERR_RMA_SYNC = ErrorClass.RMA_SYNC.code();

    /** Error class: an access lies outside the target's window. */
    public static final int ERR_RMA_RANGE = ErrorClass.RMA_RANGE.code();

    /** Error class: memory cannot be attached to a window. */
    public static final int ERR_RMA_ATTACH = ErrorClass.RMA_ATTACH.code();

    /** Error class: the call is for another kind of window. */
    public static final int ERR_RMA_FLAVOR = ErrorClass.RMA_FLAVOR.code();

    /** Error class: the ranks of a shared window cannot share memory. */
    public static final int ERR_RMA_SHARED = ErrorClass.RMA_SHARED.code();

    /** Error class: a name to unpublish is not published. */
    public static final int ERR_SERVICE = ErrorClass.SERVICE.code();

    /** Error class: a size is wrong. */
    public static final int ERR_SIZE = ErrorClass.SIZE.code();

    /** Error class: new ranks could not be started. */
    public static final int ERR_SPAWN = ErrorClass.SPAWN.code();

    /** Error class: a data representation is not known. */
    public static final int ERR_UNSUPPORTED_DATAREP = ErrorClass.UNSUPPORTED_DATAREP.code();

    /** Error class: the object does not allow the call. */
    public static final int ERR_UNSUPPORTED_OPERATION = ErrorClass.UNSUPPORTED_OPERATION.code();

    /** Error class: a window is null. */
    public static final int ERR_WIN = ErrorClass.WIN.code();

    /** No error code is larger. */
    public static final int ERR_LASTCODE = late(Environment.LAST_ERROR_CODE);

    /** Error class: the system ran out of something. Braid reports a more exact class instead. */
    public static final int ERR_SYSRESOURCE = late(-2);

    /** The larger value. */
    public static final Op MAX = new Op(Operator.MAX);

    /** The smaller value. */
    public static final Op MIN = new Op(Operator.MIN);

    /** The sum. */
    public static final Op SUM = new Op(Operator.SUM);

    /** The product. */
    public static final Op PROD = new Op(Operator.PROD);

    /** Logical and. */
    public static final Op LAND = new Op(Operator.LAND);

    /** Bitwise and. */
    public static final Op BAND = new Op(Operator.BAND);

    /** Logical or. */
    public static final Op LOR = new Op(Operator.LOR);

    /** Bitwise or. */
    public static final Op BOR = new Op(Operator.BOR);

    /** Logical exclusive or. */
    public static final Op LXOR = new Op(Operator.LXOR);

    /** Bitwise exclusive or. */
    public static final Op BXOR = new Op(Operator.BXOR);

    /** Of pairs, the smaller value with its index; of equal values, the lower index. */
    public static final Op MINLOC = new Op(Operator.MINLOC);

    /** Of pairs, the larger value with its index; of equal values, the lower index. */
    public static final Op MAXLOC = new Op(Operator.MAXLOC);

    /** For windows: the incoming value. */
    public static final Op REPLACE = new Op(Operator.REPLACE);

    /** For windows: the value that is there. */
    public static final Op NO_OP = new Op(Operator.NO_OP);

    /** No datatype. */
    public static final Datatype DATATYPE_NULL = new Datatype(null);

    /** A Java {@code byte}, which reductions treat as unsigned. */
    public static final Datatype BYTE = new Datatype(Type.BYTE);

    /** A Java {@code char}. */
    public static final Datatype CHAR = new Datatype(Type.CHAR);

    /** A Java {@code short}. */
    public static final Datatype SHORT = new Datatype(Type.SHORT);

    /** A Java {@code boolean}, which takes one byte. */
    public static final Datatype BOOLEAN = new Datatype(Type.BOOLEAN);

    /** A Java {@code int}. */
    public static final Datatype INT = new Datatype(Type.INT);

    /** A Java {@code long}. */
    public static final Datatype LONG = new Datatype(Type.LONG);

    /** A Java {@code float}. */
    public static final Datatype FLOAT = new Datatype(Type.FLOAT);

    /** A Java {@code double}. */
    public static final Datatype DOUBLE = new Datatype(Type.DOUBLE);

    /** A byte of the output of {@link Comm#pack}. */
    public static final Datatype PACKED = new Datatype(Type.PACKED);

    /** Two floats: a real and an imaginary part. */
    public static final Datatype FLOAT_COMPLEX = new Datatype(Type.FLOAT_COMPLEX);

    /** Two doubles: a real and an imaginary part. */
    public static final Datatype DOUBLE_COMPLEX = new Datatype(Type.DOUBLE_COMPLEX);

    /** An int and its index. */
    public static final Datatype INT2 = new Datatype(Type.INT2);

    /** A short and its index. */
    public static final Datatype SHORT_INT = new Datatype(Type.SHORT_INT);

    /** A long and its index. */
    public static final Datatype LONG_INT = new Datatype(Type.LONG_INT);

    /** A float and its index. */
    public static final Datatype FLOAT_INT = new Datatype(Type.FLOAT_INT);

    /** A double and its index. */
    public static final Datatype DOUBLE_INT = new Datatype(Type.DOUBLE_INT);

    /** Reads and writes items of {@link #INT2}. */
    public static final Int2 int2 = new Int2();

    /** Reads and writes items of {@link #SHORT_INT}. */
    public static final ShortInt shortInt = new ShortInt();

    /** Reads and writes items of {@link #LONG_INT}. */
    public static final LongInt longInt = new LongInt();

    /** Reads and writes items of {@link #FLOAT_INT}. */
    public static final FloatInt floatInt = new FloatInt();

    /** Reads and writes items of {@link #DOUBLE_INT}. */
    public static final DoubleInt doubleInt = new DoubleInt();

    /** A request that stands for nothing; waiting for it returns at once. */
    public static final Request REQUEST_NULL = new Request();

    /** The group with no members. */
    public static final Group GROUP_EMPTY = Group.empty();

    /** How this rank was started. It cannot be changed. */
    public static final Info INFO_ENV = new Info(Info.Predefined.ENVIRONMENT);

    /** No hints. */
    public static final Info INFO_NULL = new Info(Info.Predefined.NULL);

    /** An error ends the job, with its class as the exit code. Communicators and windows start with this. */
    public static final Errhandler ERRORS_ARE_FATAL = Errhandler.of(ErrorMode.FATAL);

    /** An error ends the job, as with {@link #ERRORS_ARE_FATAL}. */
    public static final Errhandler ERRORS_ABORT = Errhandler.of(ErrorMode.ABORT);

    /** An error throws an {@link MPIException}. Files start with this. */
    public static final Errhandler ERRORS_RETURN = Errhandler.of(ErrorMode.RETURN);

    private static final long CLOCK_ORIGIN = System.nanoTime();

    /** Every member is static, so an instance is of no use. */
    public MPI() {}

    /** Keeps a field from being a compile-time constant, as in Open MPI, so that programs do not embed its value. */
    private static int late(int value) {
        return value;
    }

    /** Starts MPI, and returns a copy of the arguments. Every rank must call it once, before nearly any other call. */
    public static String[] Init(String @Nullable [] args) throws MPIException {
        start("Init", THREAD_SINGLE);
        return args == null ? new String[0] : args.clone();
    }

    /** As {@link #Init}, at a thread level such as {@link #THREAD_MULTIPLE}. Every level is granted, and returned. */
    public static int InitThread(String @Nullable [] args, int required) throws MPIException {
        if (required < THREAD_SINGLE || required > THREAD_MULTIPLE) {
            throw new MPIException(
                    ERR_ARG,
                    "MPI_ERR_ARG: InitThread: required is " + required + ", but must be a thread level from 0 to 3",
                    null);
        }
        start("InitThread", required);
        return required;
    }

    private static void start(String call, int threadLevel) throws MPIException {
        Rank earlier = RankSlot.current().rank();
        if (earlier != null) {
            throw new MPIException(earlier.describe() + ": " + call + " was called, but MPI "
                    + (earlier.isOpen() ? "is already initialized" : "cannot start again after MPI.Finalize"));
        }
        API.init(call, threadLevel, Map.of());
    }

    /** Ends MPI. It returns when every rank has called it. */
    public static void Finalize() throws MPIException {
        API.finish(API.rank("Finalize"), "Finalize");
    }

    /** Whether {@link #Init} has been called. It stays true after {@link #Finalize}. */
    public static boolean isInitialized() throws MPIException {
        return RankSlot.current().rank() != null;
    }

    /** Whether {@link #Finalize} has returned. */
    public static boolean isFinalized() throws MPIException {
        Rank rank = RankSlot.current().rank();
        return rank != null && !rank.isOpen();
    }

    /** The thread level at which MPI was started. */
    public static int queryThread() throws MPIException {
        return API.rank("queryThread").threadLevel();
    }

    /** Whether the calling thread is the one that started MPI. */
    public static boolean isThreadMain() throws MPIException {
        return API.rank("isThreadMain").isMainThread();
    }

    /** Seconds since some moment in this process's past. It never goes back, and differs between ranks. */
    public static double wtime() throws MPIException {
        API.rank("wtime");
        return (System.nanoTime() - CLOCK_ORIGIN) * 1e-9;
    }

    /** The unit of {@link #wtime}'s clock, in seconds. */
    public static double wtick() throws MPIException {
        API.rank("wtick");
        return 1e-9;
    }

    /** The version of the MPI standard. It needs no Init. */
    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    /** The name and version of this library. It needs no Init. */
    public static String getLibVersion() {
        String version = MPI.class.getPackage().getImplementationVersion();
        return (version == null ? "Braid" : "Braid " + version) + ", MPI " + getVersion() + " for the JVM";
    }

    /** The name of this rank's host. */
    public static String getProcessorName() throws MPIException {
        return API.rank("getProcessorName").hostName();
    }

    /** Allows buffered sends, with as many bytes in flight as the array is long. */
    public static void attachBuffer(byte[] buffer) throws MPIException {
        ErrorScope world = API.world("attachBuffer");
        API.run(
                world,
                "attachBuffer",
                () -> world.rank()
                        .pointToPoint()
                        .buffered()
                        .attach(Arguments.given(ErrorClass.BUFFER, "buffer", buffer), buffer.length));
    }

    /** Waits until every buffered message has left, and returns the attached array, or null if there is none. */
    public static byte @Nullable [] detachBuffer() throws MPIException {
        ErrorScope world = API.world("detachBuffer");
        return (byte[]) API.<@Nullable Object>call(
                world,
                "detachBuffer",
                () -> world.rank().pointToPoint().buffered().detach());
    }

    /** A hook for profilers, which does nothing. */
    public static void pControl(int level, @Nullable Object argument) {}

    /** A direct buffer of {@code capacity} bytes, all zero, in native byte order. */
    public static ByteBuffer newByteBuffer(int capacity) {
        return allocate(capacity, Byte.BYTES);
    }

    /** A direct buffer of {@code capacity} chars, all zero, in native byte order. */
    public static CharBuffer newCharBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Character.BYTES);
        return Views.noteSlice(bytes, bytes.asCharBuffer(), 0);
    }

    /** A direct buffer of {@code capacity} shorts, all zero, in native byte order. */
    public static ShortBuffer newShortBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Short.BYTES);
        return Views.noteSlice(bytes, bytes.asShortBuffer(), 0);
    }

    /** A direct buffer of {@code capacity} ints, all zero, in native byte order. */
    public static IntBuffer newIntBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Integer.BYTES);
        return Views.noteSlice(bytes, bytes.asIntBuffer(), 0);
    }

    /** A direct buffer of {@code capacity} longs, all zero, in native byte order. */
    public static LongBuffer newLongBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Long.BYTES);
        return Views.noteSlice(bytes, bytes.asLongBuffer(), 0);
    }

    /** A direct buffer of {@code capacity} floats, all zero, in native byte order. */
    public static FloatBuffer newFloatBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Float.BYTES);
        return Views.noteSlice(bytes, bytes.asFloatBuffer(), 0);
    }

    /** A direct buffer of {@code capacity} doubles, all zero, in native byte order. */
    public static DoubleBuffer newDoubleBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Double.BYTES);
        return Views.noteSlice(bytes, bytes.asDoubleBuffer(), 0);
    }

    /**
     * A view in native byte order that starts at element {@code offset}. It sets {@code buf}'s position there and lifts
     * its limit.
     */
    public static ByteBuffer slice(ByteBuffer buf, int offset) {
        return Views.noteSlice(
                buf,
                buf.clear()
                        .position(offset)
                        .slice(offset, buf.capacity() - offset)
                        .order(ByteOrder.nativeOrder()),
                (long) offset * Byte.BYTES);
    }

    /** A view of the array in native byte order that starts at element {@code offset}. */
    public static ByteBuffer slice(byte[] buf, int offset) {
        return ByteBuffer.wrap(buf).slice(offset, buf.length - offset).order(ByteOrder.nativeOrder());
    }

    /** A view that starts at element {@code offset}. It sets {@code buf}'s position there and lifts its limit. */
    public static CharBuffer slice(CharBuffer buf, int offset) {
        return Views.noteSlice(
                buf,
                buf.clear().position(offset).slice(offset, buf.capacity() - offset),
                (long) offset * Character.BYTES);
    }

    /** A view of the array that starts at element {@code offset}. */
    public static CharBuffer slice(char[] buf, int offset) {
        return CharBuffer.wrap(buf).slice(offset, buf.length - offset);
    }

    /** A view that starts at element {@code offset}. It sets {@code buf}'s position there and lifts its limit. */
    public static ShortBuffer slice(ShortBuffer buf, int offset) {
        return Views.noteSlice(
                buf, buf.clear().position(offset).slice(offset, buf.capacity() - offset), (long) offset * Short.BYTES);
    }

    /** A view of the array that starts at element {@code offset}. */
    public static ShortBuffer slice(short[] buf, int offset) {
        return ShortBuffer.wrap(buf).slice(offset, buf.length - offset);
    }

    /** A view that starts at element {@code offset}. It sets {@code buf}'s position there and lifts its limit. */
    public static IntBuffer slice(IntBuffer buf, int offset) {
        return Views.noteSlice(
                buf,
                buf.clear().position(offset).slice(offset, buf.capacity() - offset),
                (long) offset * Integer.BYTES);
    }

    /** A view of the array that starts at element {@code offset}. */
    public static IntBuffer slice(int[] buf, int offset) {
        return IntBuffer.wrap(buf).slice(offset, buf.length - offset);
    }

    /** A view that starts at element {@code offset}. It sets {@code buf}'s position there and lifts its limit. */
    public static LongBuffer slice(LongBuffer buf, int offset) {
        return Views.noteSlice(
                buf, buf.clear().position(offset).slice(offset, buf.capacity() - offset), (long) offset * Long.BYTES);
    }

    /** A view of the array that starts at element {@code offset}. */
    public static LongBuffer slice(long[] buf, int offset) {
        return LongBuffer.wrap(buf).slice(offset, buf.length - offset);
    }

    /** A view that starts at element {@code offset}. It sets {@code buf}'s position there and lifts its limit. */
    public static FloatBuffer slice(FloatBuffer buf, int offset) {
        return Views.noteSlice(
                buf, buf.clear().position(offset).slice(offset, buf.capacity() - offset), (long) offset * Float.BYTES);
    }

    /** A view of the array that starts at element {@code offset}. */
    public static FloatBuffer slice(float[] buf, int offset) {
        return FloatBuffer.wrap(buf).slice(offset, buf.length - offset);
    }

    /** A view that starts at element {@code offset}. It sets {@code buf}'s position there and lifts its limit. */
    public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
        return Views.noteSlice(
                buf, buf.clear().position(offset).slice(offset, buf.capacity() - offset), (long) offset * Double.BYTES);
    }

    /** A view of the array that starts at element {@code offset}. */
    public static DoubleBuffer slice(double[] buf, int offset) {
        return DoubleBuffer.wrap(buf).slice(offset, buf.length - offset);
    }

    private static ByteBuffer allocate(int capacity, int width) {
        if (capacity < 0 || capacity > Integer.MAX_VALUE / width) {
            throw new IllegalArgumentException("capacity is " + capacity + ", but must be from 0 to "
                    + Integer.MAX_VALUE / width + "; use an array for more");
        }
        Rank rank = RankSlot.current().rank();
        return rank != null && rank.isOpen()
                ? Instance.of(rank).allocate(capacity * width)
                : SharedHeap.allocatePrivately(capacity * width);
    }
}
