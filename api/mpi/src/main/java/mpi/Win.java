package mpi;

import static mpi.Calls.API;
import static mpi.Calls.WINDOWS;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Supplier;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Keyvals;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.service.WindowService.Sync;
import org.braidmpi.runtime.window.OpenWindows;
import org.braidmpi.runtime.window.WindowHandle;
import org.jspecify.annotations.Nullable;

/**
 * A window: memory that each rank of a group opens to the others, who read and write it with no call at that rank.
 *
 * <p>Windows and origins may be primitive arrays or NIO buffers. A {@code targetDisp} counts in the target's own
 * {@code dispUnit}; in a dynamic window it is an address from {@link #getAddress}, plus bytes. Any number of accesses
 * may be outstanding. The origin's and the target's datatype must have the same base.
 */
public final class Win implements Freeable {
    /** The handle of no window in Open MPI's bindings; see {@link #isNull}. */
    public static final int WIN_NULL = 0;
    /** For the allocating constructor: memory that other ranks reach only through accesses. */
    public static final int FLAVOR_PRIVATE = 0;
    /** For the allocating constructor: memory that all ranks can reach through {@link #sharedQuery}. */
    public static final int FLAVOR_SHARED = 1;

    private final WindowHandle handle;

    /** Collective: a window over a buffer. {@code size} and {@code dispUnit} count elements of {@code base}. */
    public Win(@Nullable Buffer base, int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        this((Object) base, size, dispUnit, info, comm);
    }

    /** The same over an array. */
    public Win(@Nullable Object base, int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        this(open(comm, info, (windows, on, hints) -> windows.create(on, base, size, dispUnit, hints)));
    }

    /**
     * Collective: a window over new, zeroed memory; see {@link #getBuffer}. {@code size} and {@code dispUnit} count
     * elements of {@code base}, which has no other use.
     */
    public Win(int size, int dispUnit, @Nullable Info info, Comm comm, @Nullable Buffer base, int flavor)
            throws MPIException {
        this(allocate(isShared(flavor), base, size, dispUnit, info, comm));
    }

    /** Collective: a dynamic window, which has no memory until {@link #attach}. */
    public Win(@Nullable Info info, Comm comm) throws MPIException {
        this(open(comm, info, OpenWindows::createDynamic));
    }

    private Win(WindowHandle handle) {
        this.handle = handle;
    }

    /** Collective: a window over {@code size} new bytes, the fastest kind. {@code dispUnit} is in bytes too. */
    public static Win allocate(int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        return new Win(allocate(false, null, size, dispUnit, info, comm));
    }

    /** As {@link #allocate}, among ranks of one host, which may then use {@link #sharedQuery}. */
    public static Win allocateShared(int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        return new Win(allocate(true, null, size, dispUnit, info, comm));
    }

    private interface Maker {
        WindowHandle make(OpenWindows windows, Communicator comm, Map<String, String> hints);
    }

    private static WindowHandle open(Comm comm, @Nullable Info info, Maker maker) throws MPIException {
        Communicator on = Comm.resolve("new Win", "comm", comm);
        return API.call(
                on, "new Win", () -> maker.make(Instance.of(on.rank()).windows(), on, Info.hints(on.rank(), info)));
    }

    private static WindowHandle allocate(
            boolean shared, @Nullable Object base, int size, int dispUnit, @Nullable Info info, Comm comm)
            throws MPIException {
        return open(comm, info, (windows, on, hints) -> windows.allocate(on, shared, base, size, dispUnit, hints));
    }

    private static boolean isShared(int flavor) throws MPIException {
        if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
            String message = "flavor is " + flavor + ", but must be FLAVOR_PRIVATE or FLAVOR_SHARED";
            throw API.raise(API.world("new Win"), "new Win", new MpiError(ErrorClass.ARG, message));
        }
        return flavor == FLAVOR_SHARED;
    }

    // ---- Memory

    /**
     * This rank's part of an allocated or shared window, as a new view in native order. {@link #free} takes its memory
     * back, so copy what you need first.
     */
    public ByteBuffer getBuffer() throws MPIException {
        return call("getBuffer", handle::ownBuffer);
    }

    /**
     * Any rank's part of a shared window, likewise. {@link MPI#PROC_NULL} means the lowest rank whose part is not
     * empty.
     */
    public ByteBuffer sharedQuery(int rank) throws MPIException {
        return call("sharedQuery", () -> handle.sharedBuffer(rank));
    }

    /** Adds the first {@code size} elements of an array or buffer to a dynamic window. */
    public void attach(Object base, int size) throws MPIException {
        run("attach", () -> handle.attach(base, size));
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void attach(Buffer base, int size) throws MPIException {
        attach((Object) base, size);
    }

    /** Takes back the very object that was attached. When this returns, no access touches it any more. */
    public void detach(Object base) throws MPIException {
        run("detach", () -> handle.detach(base));
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void detach(Buffer base) throws MPIException {
        detach((Object) base);
    }

    /** The {@code targetDisp} by which any rank names the first byte of what this rank has attached. */
    public long getAddress(Object base) throws MPIException {
        return call("getAddress", () -> handle.address(base));
    }

    // ---- Accesses

    /** Writes to a rank's window. The next flush, unlock, fence or complete makes it complete. */
    public void put(
            @Nullable Object origin,
            int count,
            Datatype type,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        access("put", null, false, null, origin, count, type, targetRank, targetDisp, targetCount, targetType);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void put(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        put((Object) origin, count, type, targetRank, (long) targetDisp, targetCount, targetType);
    }

    /** Reads from a rank's window. {@code origin} has the data after the next flush, unlock, fence or complete. */
    public void get(
            @Nullable Object origin,
            int count,
            Datatype type,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        access("get", null, true, null, origin, count, type, targetRank, targetDisp, targetCount, targetType);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void get(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        get((Object) origin, count, type, targetRank, (long) targetDisp, targetCount, targetType);
    }

    /**
     * Combines values into a rank's window with a predefined operation, each atomically and in the order of the calls.
     */
    public void accumulate(
            @Nullable Object origin,
            int count,
            Datatype type,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        Operator operator = operator("accumulate", op);
        access(
                "accumulate",
                null,
                false,
                operator,
                origin,
                count,
                type,
                targetRank,
                targetDisp,
                targetCount,
                targetType);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void accumulate(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        accumulate((Object) origin, count, type, targetRank, (long) targetDisp, targetCount, targetType, op);
    }

    /** As {@link #accumulate}, and fetches the old values. With {@link MPI#NO_OP} the origin is ignored. */
    public void getAccumulate(
            @Nullable Object origin,
            int count,
            Datatype type,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        fetch(
                "getAccumulate",
                null,
                origin,
                count,
                type,
                result,
                resultCount,
                resultType,
                targetRank,
                targetDisp,
                targetCount,
                targetType,
                op);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void getAccumulate(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            @Nullable Buffer result,
            int resultCount,
            Datatype resultType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        getAccumulate(
                (Object) origin,
                count,
                type,
                result,
                resultCount,
                resultType,
                targetRank,
                (long) targetDisp,
                targetCount,
                targetType,
                op);
    }

    /** As {@link #put}, with a request that is done when {@code origin} may be changed. */
    public Request rPut(
            @Nullable Object origin,
            int count,
            Datatype type,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return access(
                "rPut",
                new Request(),
                false,
                null,
                origin,
                count,
                type,
                targetRank,
                targetDisp,
                targetCount,
                targetType);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public Request rPut(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return rPut((Object) origin, count, type, targetRank, (long) targetDisp, targetCount, targetType);
    }

    /** As {@link #get}, with a request that is done when the data has arrived. */
    public Request rGet(
            @Nullable Object origin,
            int count,
            Datatype type,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return access(
                "rGet",
                new Request(),
                true,
                null,
                origin,
                count,
                type,
                targetRank,
                targetDisp,
                targetCount,
                targetType);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public Request rGet(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return rGet((Object) origin, count, type, targetRank, (long) targetDisp, targetCount, targetType);
    }

    /** As {@link #accumulate}, with a request that is done when {@code origin} may be changed. */
    public Request rAccumulate(
            @Nullable Object origin,
            int count,
            Datatype type,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        Operator operator = operator("rAccumulate", op);
        return access(
                "rAccumulate",
                new Request(),
                false,
                operator,
                origin,
                count,
                type,
                targetRank,
                targetDisp,
                targetCount,
                targetType);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public Request rAccumulate(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return rAccumulate((Object) origin, count, type, targetRank, (long) targetDisp, targetCount, targetType, op);
    }

    /** As {@link #getAccumulate}, with a request that is done when the data has arrived. */
    public Request rGetAccumulate(
            @Nullable Object origin,
            int count,
            Datatype type,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int targetRank,
            long targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return fetch(
                "rGetAccumulate",
                new Request(),
                origin,
                count,
                type,
                result,
                resultCount,
                resultType,
                targetRank,
                targetDisp,
                targetCount,
                targetType,
                op);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public Request rGetAccumulate(
            @Nullable Buffer origin,
            int count,
            Datatype type,
            @Nullable Buffer result,
            int resultCount,
            Datatype resultType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return rGetAccumulate(
                (Object) origin,
                count,
                type,
                result,
                resultCount,
                resultType,
                targetRank,
                (long) targetDisp,
                targetCount,
                targetType,
                op);
    }

    /** As {@link #getAccumulate}, for one value of a predefined type. */
    public void fetchAndOp(
            @Nullable Object origin, @Nullable Object result, Datatype type, int targetRank, long targetDisp, Op op)
            throws MPIException {
        Type item = type("fetchAndOp", "type", type);
        WINDOWS.atomic(
                "fetchAndOp", handle, operator("fetchAndOp", op), origin, null, result, item, targetRank, targetDisp);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void fetchAndOp(
            @Nullable Buffer origin, @Nullable Buffer result, Datatype type, int targetRank, int targetDisp, Op op)
            throws MPIException {
        fetchAndOp((Object) origin, result, type, targetRank, (long) targetDisp, op);
    }

    /** Atomically fetches one value, and replaces it with {@code origin} if it has the bits of {@code compare}. */
    public void compareAndSwap(
            @Nullable Object origin,
            @Nullable Object compare,
            @Nullable Object result,
            Datatype type,
            int targetRank,
            long targetDisp)
            throws MPIException {
        Type item = type("compareAndSwap", "type", type);
        WINDOWS.atomic("compareAndSwap", handle, null, origin, compare, result, item, targetRank, targetDisp);
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void compareAndSwap(
            @Nullable Buffer origin,
            @Nullable Buffer compare,
            @Nullable Buffer result,
            Datatype type,
            int targetRank,
            int targetDisp)
            throws MPIException {
        compareAndSwap((Object) origin, compare, result, type, targetRank, (long) targetDisp);
    }

    private Type like(String call, Type own, Datatype targetType) throws MPIException {
        Type target = type(call, "targetType", targetType);
        // The base of a struct is BYTE, even if all its members have one other type.
        if (target.base() != own.base() && (own.madeOf() == null || own.madeOf() != target.madeOf())) {
            throw unlike(own, target);
        }
        return target;
    }

    private static IllegalArgumentException unlike(Type own, Type target) {
        return new IllegalArgumentException("the origin's type is " + own + " and the target's is " + target
                + ", but both must be made from the same predefined type");
    }

    private <R extends Request> R access(
            String call,
            @Nullable R request,
            boolean fetches,
            @Nullable Operator op,
            @Nullable Object buf,
            int count,
            Datatype type,
            int rank,
            long disp,
            int farCount,
            Datatype farType)
            throws MPIException {
        Type own = type(call, "type", type);
        Type far = like(call, own, farType);
        WINDOWS.access(call, handle, request, fetches, op, buf, count, own, buf, count, own, rank, disp, farCount, far);
        return Calls.same(request);
    }

    private <R extends Request> R fetch(
            String call,
            @Nullable R request,
            @Nullable Object origin,
            int count,
            Datatype type,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int rank,
            long disp,
            int farCount,
            Datatype farType,
            Op op)
            throws MPIException {
        Type own = type(call, "resultType", resultType);
        Operator by = operator(call, op);
        Type given = by == Operator.NO_OP ? own : type(call, "type", type);
        Type far = like(call, own, farType);
        WINDOWS.access(
                call,
                handle,
                request,
                true,
                by,
                origin,
                count,
                given,
                result,
                resultCount,
                own,
                rank,
                disp,
                farCount,
                far);
        return Calls.same(request);
    }

    private Type type(String call, String argument, Datatype type) throws MPIException {
        return Datatype.committed(WINDOWS.requireUnfreed(call, handle), call, argument, type);
    }

    private Operator operator(String call, Op op) throws MPIException {
        return Op.operator(WINDOWS.requireUnfreed(call, handle), call, op);
    }

    // ---- Epochs

    /** Collective: completes all accesses since the last fence, and opens an epoch to every rank. */
    public void fence(int assertion) throws MPIException {
        WINDOWS.synchronize("fence", handle, Sync.FENCE, 0, 0, assertion);
    }

    /** Lets the ranks of the group access this rank's part, until {@link #waitFor}. It does not wait. */
    public void post(Group group, int assertion) throws MPIException {
        run("post", () -> handle.post(Group.members("group", group), assertion));
    }

    /** Opens an epoch to the ranks of the group. The first access to each waits for its {@link #post}. */
    public void start(Group group, int assertion) throws MPIException {
        run("start", () -> handle.start(Group.members("group", group), assertion));
    }

    /** Completes the accesses since {@link #start}, and tells their targets. */
    public void complete() throws MPIException {
        run("complete", handle::complete);
    }

    /** Waits until all the ranks that {@link #post} named have called {@link #complete}. */
    public void waitFor() throws MPIException {
        run("waitFor", () -> handle.endExposure(true));
    }

    /** As {@link #waitFor}, but returns false where that would wait. */
    public boolean test() throws MPIException {
        return call("test", () -> handle.endExposure(false));
    }

    /** Opens an epoch to one rank, which need make no call. It returns with the lock held. */
    public void lock(int lockType, int targetRank, int assertion) throws MPIException {
        WINDOWS.synchronize("lock", handle, Sync.LOCK, lockType, targetRank, assertion);
    }

    /** Completes the accesses to a rank, and gives its lock back. */
    public void unlock(int targetRank) throws MPIException {
        WINDOWS.synchronize("unlock", handle, Sync.UNLOCK, 0, targetRank, 0);
    }

    /** Takes a shared lock on every rank. It is not collective. */
    public void lockAll(int assertion) throws MPIException {
        WINDOWS.synchronize("lockAll", handle, Sync.LOCK_ALL, 0, 0, assertion);
    }

    /** Completes all accesses, and ends the epoch of {@link #lockAll}. */
    public void unlockAll() throws MPIException {
        WINDOWS.synchronize("unlockAll", handle, Sync.UNLOCK_ALL, 0, 0, 0);
    }

    /** Completes the accesses to a locked rank, here and there. */
    public void flush(int targetRank) throws MPIException {
        WINDOWS.synchronize("flush", handle, Sync.FLUSH, 0, targetRank, 0);
    }

    /** Completes the accesses to a locked rank here: fetched data has arrived, and origins may be changed. */
    public void flushLocal(int targetRank) throws MPIException {
        WINDOWS.synchronize("flushLocal", handle, Sync.FLUSH_LOCAL, 0, targetRank, 0);
    }

    /** As {@link #flush}, for all ranks. */
    public void flushAll() throws MPIException {
        WINDOWS.synchronize("flushAll", handle, Sync.FLUSH_ALL, 0, 0, 0);
    }

    /** As {@link #flushLocal}, for all ranks. */
    public void flushLocalAll() throws MPIException {
        WINDOWS.synchronize("flushLocalAll", handle, Sync.FLUSH_LOCAL_ALL, 0, 0, 0);
    }

    /**
     * Orders the program's own loads and stores to the window with other ranks'. Call it in a loop that polls the
     * window.
     */
    public void sync() throws MPIException {
        WINDOWS.synchronize("sync", handle, Sync.SYNC, 0, 0, 0);
    }

    // ---- Properties

    /** The ranks of the window. */
    public Group getGroup() throws MPIException {
        return call("getGroup", () -> new Group(handle.group()));
    }

    /** How puts and gets reach a rank: "copy", "messages", or "rdma" once the first has gone that way. */
    public String getPath(int rank) throws MPIException {
        return call("getPath", () -> handle.path(rank));
    }

    /**
     * The hints that were given, and as {@code braid_atomics} whether locks and atomics are "direct" or by "message".
     */
    public Info getInfo() throws MPIException {
        return call("getInfo", () -> new Info(handle.hints()));
    }

    /** Adds hints. The one that has an effect is {@code no_locks}. */
    public void setInfo(@Nullable Info info) throws MPIException {
        run("setInfo", () -> handle.addHints(Info.hints(handle.rank(), info)));
    }

    /** The name last set, at first "". */
    public String getName() throws MPIException {
        return call("getName", handle::name);
    }

    /** Names the window at this rank. A name is cut to fewer than {@link MPI#MAX_OBJECT_NAME} characters. */
    public void setName(String name) throws MPIException {
        run("setName", () -> handle.setName(Calls.objectName(name)));
    }

    /** Sets what an error does here. At first it ends the job. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        run("setErrhandler", () -> handle.setErrorMode(Errhandler.mode(errhandler)));
    }

    /** What an error does here. */
    public Errhandler getErrhandler() throws MPIException {
        return call("getErrhandler", () -> Errhandler.of(handle.errorMode()));
    }

    /** Ends the job with this code, unless the handler is {@link MPI#ERRORS_RETURN}. */
    public void callErrhandler(int errorCode) throws MPIException {
        Errhandler.call(WINDOWS.requireUnfreed("callErrhandler", handle), errorCode);
    }

    /** A new key for attributes of windows. */
    public static int createKeyval() throws MPIException {
        ErrorScope world = API.world("createKeyval");
        return API.call(world, "createKeyval", () -> world.rank().keyvals().create(Keyvals.Kind.WINDOW));
    }

    /** Gives up a key. */
    public static void freeKeyval(int keyval) throws MPIException {
        ErrorScope world = API.world("freeKeyval");
        API.run(world, "freeKeyval", () -> world.rank().keyvals().free(Keyvals.Kind.WINDOW, keyval));
    }

    /** Stores a copy of a serializable value. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        run("setAttr", () -> handle.attributes().set(handle.rank(), keyval, value));
    }

    /**
     * A copy of the stored value, or null. {@link MPI#WIN_SIZE} and {@link MPI#WIN_DISP_UNIT} give bytes as an
     * {@code Integer}, or a {@code Long} where that is too small. {@link MPI#WIN_BASE} is the {@code Long} 0, since
     * Java has no addresses.
     */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return this.<@Nullable Object>call("getAttr", () -> {
            if (keyval == MPI.WIN_BASE) {
                return 0L;
            } else if (keyval == MPI.WIN_SIZE || keyval == MPI.WIN_DISP_UNIT) {
                long bytes = keyval == MPI.WIN_SIZE ? handle.ownSize() : handle.ownUnit();
                return bytes == (int) bytes ? (Object) (int) bytes : (Object) bytes;
            }
            return handle.attributes().get(handle.rank(), keyval);
        });
    }

    /** Removes a stored value. */
    public void deleteAttr(int keyval) throws MPIException {
        run("deleteAttr", () -> handle.attributes().delete(handle.rank(), keyval));
    }

    /** Collective. When it returns, no rank accesses this rank's part any more. */
    @Override
    public void free() throws MPIException {
        run("free", handle::free);
    }

    /** As {@link #free}, so it waits for the other ranks. It does nothing once the window is freed or MPI finalized. */
    @Override
    public void close() throws MPIException {
        if (!isNull() && handle.rank().isOpen()) {
            run("close", handle::free);
        }
    }

    /** Whether it has been freed. */
    public boolean isNull() {
        return handle.isFreed();
    }

    private <T extends @Nullable Object> T call(String call, Supplier<T> body) throws MPIException {
        return API.call(WINDOWS.requireUnfreed(call, handle), call, body);
    }

    private void run(String call, Runnable body) throws MPIException {
        API.run(WINDOWS.requireUnfreed(call, handle), call, body);
    }
}
