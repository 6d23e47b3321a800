package mpi;

import static mpi.Calls.API;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.BufferedSends;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.RankSlot;
import org.jspecify.annotations.Nullable;

/** The start and the end of MPI, and its constants. As in MPJ Express, few of them are final. */
@SuppressWarnings({"NonFinalStaticField", "NullAway.Init"})
public class MPI {
    /** All ranks of the job. It is null until the first {@link #Init}. */
    public static Intracomm COMM_WORLD;

    /** This rank alone. It is null until the first {@link #Init}, and then an {@link Intracomm}. */
    public static Comm COMM_SELF;

    /** Null, which is what a rank gets in place of a communicator that it is no member of. */
    public static @Nullable Comm COMM_NULL;

    public static @Nullable Group GROUP_NULL;
    public static Group GROUP_EMPTY = new Group(org.braidmpi.runtime.comm.Group.range(0, 0));
    public static Request REQUEST_NULL = new Request(false, 0);
    public static Status EMPTY_STATUS = Status.empty(Codes.UNDEFINED);
    public static Errhandler ERRORS_ARE_FATAL = new Errhandler();
    public static Errhandler ERRORS_RETURN = new Errhandler();

    public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();
    public static final int IDENT = 0;
    public static final int SIMILAR = 1;
    public static final int UNEQUAL = 2;
    public static final int CONGRUENT = 3;

    public static int UNDEFINED = Codes.UNDEFINED;
    public static int ANY_SOURCE = Codes.ANY;
    public static int ANY_TAG = Codes.ANY;
    public static int PROC_NULL = Codes.PROC_NULL;
    public static int GRAPH = 1;
    public static int CART = 2;
    public static int THREAD_SINGLE = 1;
    public static int THREAD_FUNNELED = 2;
    public static int THREAD_SERIALIZED = 3;
    public static int THREAD_MULTIPLE = 4;
    public static int BSEND_OVERHEAD = BufferedSends.OVERHEAD;
    public static int SEND_OVERHEAD = 0;
    public static int RECV_OVERHEAD = 0;
    public static int TAG_UB = 0;
    public static int HOST = 1;
    public static int IO = 2;

    public static Datatype NULL = Datatype.basic(Base.NULL);
    public static Datatype BYTE = Datatype.basic(Base.BYTE);
    public static Datatype CHAR = Datatype.basic(Base.CHAR);
    public static Datatype SHORT = Datatype.basic(Base.SHORT);
    public static Datatype BOOLEAN = Datatype.basic(Base.BOOLEAN);
    public static Datatype INT = Datatype.basic(Base.INT);
    public static Datatype LONG = Datatype.basic(Base.LONG);
    public static Datatype FLOAT = Datatype.basic(Base.FLOAT);
    public static Datatype DOUBLE = Datatype.basic(Base.DOUBLE);
    public static Datatype PACKED = Datatype.basic(Base.PACKED);
    public static Datatype LB = Datatype.basic(Base.LB);
    public static Datatype UB = Datatype.basic(Base.UB);
    public static Datatype OBJECT = Datatype.basic(Base.OBJECT);
    public static Datatype SHORT2 = Datatype.pair(Base.SHORT);
    public static Datatype INT2 = Datatype.pair(Base.INT);
    public static Datatype LONG2 = Datatype.pair(Base.LONG);
    public static Datatype FLOAT2 = Datatype.pair(Base.FLOAT);
    public static Datatype DOUBLE2 = Datatype.pair(Base.DOUBLE);

    public static Op MAX = new Op(Operator.MAX, 1);
    public static Op MIN = new Op(Operator.MIN, 2);
    public static Op SUM = new Op(Operator.SUM, 3);
    public static Op PROD = new Op(Operator.PROD, 4);
    public static Op LAND = new Op(Operator.LAND, 5);
    public static Op BAND = new Op(Operator.BAND, 6);
    public static Op LOR = new Op(Operator.LOR, 7);
    public static Op BOR = new Op(Operator.BOR, 8);
    public static Op LXOR = new Op(Operator.LXOR, 9);
    public static Op BXOR = new Op(Operator.BXOR, 10);
    public static Op MAXLOC = new Op(Operator.MAXLOC, 11);
    public static Op MINLOC = new Op(Operator.MINLOC, 12);

    private static final Intracomm WORLD = new Intracomm(Comm.Predefined.WORLD);
    private static final Intracomm SELF = new Intracomm(Comm.Predefined.SELF);
    private static final long CLOCK_ORIGIN = System.nanoTime();

    /** MPJ Express's programs count on sends of this length not waiting for their receives, and may skip Finalize. */
    private static final Map<String, String> DEFAULTS =
            Map.of("pml_eager_limit", "128k", "orte_allowed_exit_without_sync", "true");

    public MPI() {}

    /**
     * Starts MPI, for any number of threads, and returns the arguments without those that the launcher put first. It
     * starts MPI again after {@link #Finalize}; before that, a second call only returns the arguments.
     *
     * @throws MPIException if no launcher started the program, which may then go on without MPI
     */
    public static String[] Init(String @Nullable [] args) throws MPIException {
        String[] given = args == null ? new String[0] : args;
        RankSlot slot = RankSlot.current();
        if (Calls.openRank() != null) {
            return LeadingArguments.strip(given);
        }
        if (!slot.isLaunched() && !LeadingArguments.nameOneRank(given)) {
            throw new MPIException(
                    "Init: no launcher started this program; use mpjrun.sh or mpirun, or for a job of one rank give it"
                            + " the arguments 0 1 smpdev before its own");
        }
        Rank rank = API.init("Init", Rank.THREAD_MULTIPLE_ON_DEMAND, DEFAULTS);
        rank.world().setErrorMode(ErrorMode.RETURN);
        rank.self().setErrorMode(ErrorMode.RETURN);
        WORLD.reset(rank.world());
        SELF.reset(rank.self());
        COMM_WORLD = WORLD;
        COMM_SELF = SELF;
        return LeadingArguments.strip(given);
    }

    /** The same as {@link #Init}: every level is granted. */
    public static String[] initThread(int required, int provided, String @Nullable [] args) {
        return Init(args);
    }

    /** Ends MPI. It returns when every rank has called it. */
    public static void Finalize() throws MPIException {
        API.finish(API.rank("Finalize"), "Finalize");
    }

    /** Whether this is between {@link #Init} and {@link #Finalize}. */
    public static boolean Initialized() throws MPIException {
        return Calls.openRank() != null;
    }

    /** Whether this thread called {@link #Init}. */
    public static boolean isMainThread() {
        return API.rank("isMainThread").isMainThread();
    }

    /** Always {@link #THREAD_MULTIPLE}. */
    public static int queryThread() {
        return THREAD_MULTIPLE;
    }

    /** The name of this host. */
    public static String Get_processor_name() throws MPIException {
        Rank rank = RankSlot.current().rank();
        try {
            return rank != null ? rank.hostName() : InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            throw new MPIException(e);
        }
    }

    /** Seconds since some time in this process's past. */
    public static double Wtime() throws MPIException {
        return (System.nanoTime() - CLOCK_ORIGIN) * 1e-9;
    }

    /** The resolution of {@link #Wtime}, in seconds. */
    public static double Wtick() throws MPIException {
        return 1e-9;
    }

    /** Lets buffered sends hold as many bytes as the buffer's capacity. It replaces any earlier one. */
    public static void Buffer_attach(ByteBuffer buffer) throws MPIException {
        Rank rank = API.rank("Buffer_attach");
        API.run(
                rank.world(),
                "Buffer_attach",
                () -> rank.pointToPoint()
                        .buffered()
                        .replace(Arguments.given(ErrorClass.BUFFER, "buffer", buffer), buffer.capacity()));
    }

    /** mpiJava's form. */
    public static void Buffer_attach(byte[] buffer) throws MPIException {
        Buffer_attach(ByteBuffer.wrap(
                API.local("Buffer_attach", () -> Arguments.given(ErrorClass.BUFFER, "buffer", buffer))));
    }

    /** Waits until every buffered message has left, and takes the buffer away. */
    public static void Buffer_detach() throws MPIException {
        Rank rank = API.rank("Buffer_detach");
        API.run(
                rank.world(),
                "Buffer_detach",
                () -> rank.pointToPoint().buffered().detach());
    }

    /** Sets that of {@link #COMM_WORLD}; see {@link Errhandler}. */
    public static void Errorhandler_set(Errhandler errhandler) throws MPIException {
        WORLD.Errhandler_set(errhandler);
    }

    /** That of {@link #COMM_WORLD}. */
    public static Errhandler Errorhandler_get() throws MPIException {
        return WORLD.Errorhandler_get();
    }
}
