package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.function.Supplier;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.reduce.Operator;
import org.braidmpi.rma.Epochs;
import org.braidmpi.rma.Flavor;
import org.braidmpi.rma.Window;
import org.braidmpi.rma.WindowRequest;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Keyvals;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.WindowHandle;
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
    private final Window window;
    private final Epochs epochs;

    /** Collective: a window over a buffer. {@code size} and {@code dispUnit} count elements of {@code base}. */
    public Win(@Nullable Buffer base, int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        this((Object) base, size, dispUnit, info, comm);
    }

    /** The same over an array. */
    public Win(@Nullable Object base, int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        this(open(Flavor.CREATED, base, size, dispUnit, info, comm));
    }

    /**
     * Collective: a window over new, zeroed memory; see {@link #getBuffer}. {@code size} and {@code dispUnit} count
     * elements of {@code base}, which has no other use.
     */
    public Win(int size, int dispUnit, @Nullable Info info, Comm comm, @Nullable Buffer base, int flavor)
            throws MPIException {
        this(open(allocating(flavor), base, size, dispUnit, info, comm));
    }

    /** Collective: a dynamic window, which has no memory until {@link #attach}. */
    public Win(@Nullable Info info, Comm comm) throws MPIException {
        this(open(Flavor.DYNAMIC, null, 0, 1, info, comm));
    }

    private Win(WindowHandle handle) {
        this.handle = handle;
        window = handle.window();
        epochs = window.epochs();
    }

    /** Collective: a window over {@code size} new bytes, the fastest kind. {@code dispUnit} is in bytes too. */
    public static Win allocate(int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        return new Win(open(Flavor.ALLOCATED, null, size, dispUnit, info, comm));
    }

    /** As {@link #allocate}, among ranks of one host, which may then use {@link #sharedQuery}. */
    public static Win allocateShared(int size, int dispUnit, @Nullable Info info, Comm comm) throws MPIException {
        return new Win(open(Flavor.SHARED, null, size, dispUnit, info, comm));
    }

    private static WindowHandle open(
            Flavor flavor, @Nullable Object base, int size, int dispUnit, @Nullable Info info, Comm comm)
            throws MPIException {
        Communicator parent = Comm.resolve("new Win", "comm", comm);
        WindowRequest request = new WindowRequest(flavor, base, size, dispUnit);
        return Calls.call(parent, "new Win", () -> WindowHandle.open(parent, request, Info.hints(parent.rank(), info)));
    }

    private static Flavor allocating(int flavor) throws MPIException {
        return Calls.local("new Win", () -> switch (flavor) {
            case FLAVOR_PRIVATE -> Flavor.ALLOCATED;
            case FLAVOR_SHARED -> Flavor.SHARED;
            default ->
                throw new MpiError(
                        ErrorClass.ARG, "flavor is " + flavor + ", but must be FLAVOR_PRIVATE or FLAVOR_SHARED");
        });
    }

    // ---- Memory

    /**
     * This rank's part of an allocated or shared window, as a new view in native order. {@link #free} takes its memory
     * back, so copy what you need first.
     */
    public ByteBuffer getBuffer() throws MPIException {
        return call("getBuffer", window::ownBuffer);
    }

    /**
     * Any rank's part of a shared window, likewise. {@link MPI#PROC_NULL} means the lowest rank whose part is not
     * empty.
     */
    public ByteBuffer sharedQuery(int rank) throws MPIException {
        return call("sharedQuery", () -> window.sharedBuffer(rank));
    }

    /** Adds the first {@code size} elements of an array or buffer to a dynamic window. */
    public void attach(Object base, int size) throws MPIException {
        run("attach", () -> window.attachments().attach(base, size));
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void attach(Buffer base, int size) throws MPIException {
        attach((Object) base, size);
    }

    /** Takes back the very object that was attached. When this returns, no access touches it any more. */
    public void detach(Object base) throws MPIException {
        run("detach", () -> window.attachments().detach(base));
    }

    /** The same, in the form that Open MPI's bindings have. */
    public void detach(Buffer base) throws MPIException {
        detach((Object) base);
    }

    /** The {@code targetDisp} by which any rank names the first byte of what this rank has attached. */
    public long getAddress(Object base) throws MPIException {
        return call("getAddress", () -> window.attachments().address(base));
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
        Rank rank = enter("put");
        try {
            Type own = Datatype.committed("type", type);
            window.put(origin, count, own, targetRank, targetDisp, targetCount, like(own, targetType), null);
        } catch (MpiError e) {
            throw Calls.raise(handle, "put", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("get");
        try {
            Type own = Datatype.committed("type", type);
            window.get(origin, count, own, targetRank, targetDisp, targetCount, like(own, targetType), null);
        } catch (MpiError e) {
            throw Calls.raise(handle, "get", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("accumulate");
        try {
            Type own = Datatype.committed("type", type);
            window.accumulate(
                    origin,
                    count,
                    own,
                    targetRank,
                    targetDisp,
                    targetCount,
                    like(own, targetType),
                    Op.operator(op),
                    null);
        } catch (MpiError e) {
            throw Calls.raise(handle, "accumulate", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("getAccumulate");
        try {
            Type own = Datatype.committed("resultType", resultType);
            Operator operator = Op.operator(op);
            window.getAccumulate(
                    origin,
                    count,
                    originType(type, operator, own),
                    result,
                    resultCount,
                    own,
                    targetRank,
                    targetDisp,
                    targetCount,
                    like(own, targetType),
                    operator,
                    null);
        } catch (MpiError e) {
            throw Calls.raise(handle, "getAccumulate", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("rPut");
        try {
            Type own = Datatype.committed("type", type);
            var completion = window.newCompletion();
            window.put(origin, count, own, targetRank, targetDisp, targetCount, like(own, targetType), completion);
            return new Request(handle, completion.started());
        } catch (MpiError e) {
            throw Calls.raise(handle, "rPut", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("rGet");
        try {
            Type own = Datatype.committed("type", type);
            var completion = window.newCompletion();
            window.get(origin, count, own, targetRank, targetDisp, targetCount, like(own, targetType), completion);
            return new Request(handle, completion.started());
        } catch (MpiError e) {
            throw Calls.raise(handle, "rGet", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("rAccumulate");
        try {
            Type own = Datatype.committed("type", type);
            var completion = window.newCompletion();
            window.accumulate(
                    origin,
                    count,
                    own,
                    targetRank,
                    targetDisp,
                    targetCount,
                    like(own, targetType),
                    Op.operator(op),
                    completion);
            return new Request(handle, completion.started());
        } catch (MpiError e) {
            throw Calls.raise(handle, "rAccumulate", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("rGetAccumulate");
        try {
            Type own = Datatype.committed("resultType", resultType);
            Operator operator = Op.operator(op);
            var completion = window.newCompletion();
            window.getAccumulate(
                    origin,
                    count,
                    originType(type, operator, own),
                    result,
                    resultCount,
                    own,
                    targetRank,
                    targetDisp,
                    targetCount,
                    like(own, targetType),
                    operator,
                    completion);
            return new Request(handle, completion.started());
        } catch (MpiError e) {
            throw Calls.raise(handle, "rGetAccumulate", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("fetchAndOp");
        try {
            window.fetchAndOp(
                    origin, result, Datatype.committed("type", type), targetRank, targetDisp, Op.operator(op));
        } catch (MpiError e) {
            throw Calls.raise(handle, "fetchAndOp", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Rank rank = enter("compareAndSwap");
        try {
            window.compareAndSwap(origin, compare, result, Datatype.committed("type", type), targetRank, targetDisp);
        } catch (MpiError e) {
            throw Calls.raise(handle, "compareAndSwap", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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

    private static Type like(Type own, @Nullable Datatype targetType) {
        Type target = Datatype.committed("targetType", targetType);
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

    private static Type originType(@Nullable Datatype type, Operator operator, Type resultType) {
        return operator == Operator.NO_OP ? resultType : Datatype.committed("type", type);
    }

    // ---- Epochs

    /** Collective: completes all accesses since the last fence, and opens an epoch to every rank. */
    public void fence(int assertion) throws MPIException {
        Rank rank = enter("fence");
        try {
            epochs.fence(assertion);
        } catch (MpiError e) {
            throw Calls.raise(handle, "fence", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Lets the ranks of the group access this rank's part, until {@link #waitFor}. It does not wait. */
    public void post(Group group, int assertion) throws MPIException {
        run("post", () -> epochs.post(handle.ranksOf(Group.members("group", group)), assertion));
    }

    /** Opens an epoch to the ranks of the group. The first access to each waits for its {@link #post}. */
    public void start(Group group, int assertion) throws MPIException {
        run("start", () -> epochs.start(handle.ranksOf(Group.members("group", group)), assertion));
    }

    /** Completes the accesses since {@link #start}, and tells their targets. */
    public void complete() throws MPIException {
        run("complete", epochs::complete);
    }

    /** Waits until all the ranks that {@link #post} named have called {@link #complete}. */
    public void waitFor() throws MPIException {
        run("waitFor", () -> epochs.endExposure(true));
    }

    /** As {@link #waitFor}, but returns false where that would wait. */
    public boolean test() throws MPIException {
        return call("test", () -> epochs.endExposure(false));
    }

    /** Opens an epoch to one rank, which need make no call. It returns with the lock held. */
    public void lock(int lockType, int targetRank, int assertion) throws MPIException {
        Rank rank = enter("lock");
        try {
            epochs.lock(lockType, targetRank, assertion);
        } catch (MpiError e) {
            throw Calls.raise(handle, "lock", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Completes the accesses to a rank, and gives its lock back. */
    public void unlock(int targetRank) throws MPIException {
        Rank rank = enter("unlock");
        try {
            epochs.unlock(targetRank);
        } catch (MpiError e) {
            throw Calls.raise(handle, "unlock", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Takes a shared lock on every rank. It is not collective. */
    public void lockAll(int assertion) throws MPIException {
        Rank rank = enter("lockAll");
        try {
            epochs.lockAll(assertion);
        } catch (MpiError e) {
            throw Calls.raise(handle, "lockAll", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Completes all accesses, and ends the epoch of {@link #lockAll}. */
    public void unlockAll() throws MPIException {
        Rank rank = enter("unlockAll");
        try {
            epochs.unlockAll();
        } catch (MpiError e) {
            throw Calls.raise(handle, "unlockAll", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Completes the accesses to a locked rank, here and there. */
    public void flush(int targetRank) throws MPIException {
        flushOne("flush", targetRank, true);
    }

    /** Completes the accesses to a locked rank here: fetched data has arrived, and origins may be changed. */
    public void flushLocal(int targetRank) throws MPIException {
        flushOne("flushLocal", targetRank, false);
    }

    /** As {@link #flush}, for all ranks. */
    public void flushAll() throws MPIException {
        flushEach("flushAll", true);
    }

    /** As {@link #flushLocal}, for all ranks. */
    public void flushLocalAll() throws MPIException {
        flushEach("flushLocalAll", false);
    }

    private void flushOne(String call, int targetRank, boolean atTarget) throws MPIException {
        Rank rank = enter(call);
        try {
            epochs.flush(targetRank, atTarget);
        } catch (MpiError e) {
            throw Calls.raise(handle, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private void flushEach(String call, boolean atTarget) throws MPIException {
        Rank rank = enter(call);
        try {
            epochs.flushAll(atTarget);
        } catch (MpiError e) {
            throw Calls.raise(handle, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /**
     * Orders the program's own loads and stores to the window with other ranks'. Call it in a loop that polls the
     * window.
     */
    public void sync() throws MPIException {
        Rank rank = enter("sync");
        try {
            epochs.sync();
        } catch (MpiError e) {
            throw Calls.raise(handle, "sync", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    // ---- Properties

    /** The ranks of the window. */
    public Group getGroup() throws MPIException {
        return call("getGroup", () -> new Group(handle.group()));
    }

    /** How puts and gets reach a rank: "copy", "messages", or "rdma" once the first has gone that way. */
    public String getPath(int rank) throws MPIException {
        return call("getPath", () -> window.path(rank).name().toLowerCase(Locale.ROOT));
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
        requireUnfreed("callErrhandler");
        Errhandler.call(handle, errorCode);
    }

    /** A new key for attributes of windows. */
    public static int createKeyval() throws MPIException {
        ErrorScope world = Calls.world("createKeyval");
        return Calls.call(world, "createKeyval", () -> world.rank().keyvals().create(Keyvals.Kind.WINDOW));
    }

    /** Gives up a key. */
    public static void freeKeyval(int keyval) throws MPIException {
        ErrorScope world = Calls.world("freeKeyval");
        Calls.run(world, "freeKeyval", () -> world.rank().keyvals().free(Keyvals.Kind.WINDOW, keyval));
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
                long bytes = keyval == MPI.WIN_SIZE ? window.ownSize() : window.ownUnit();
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

    private Rank enter(String call) throws MPIException {
        requireUnfreed(call);
        return Calls.enter(handle, call);
    }

    private <T extends @Nullable Object> T call(String call, Supplier<T> body) throws MPIException {
        requireUnfreed(call);
        return Calls.call(handle, call, body);
    }

    private void run(String call, Runnable body) throws MPIException {
        requireUnfreed(call);
        Calls.run(handle, call, body);
    }

    private void requireUnfreed(String call) throws MPIException {
        if (handle.isFreed()) {
            ErrorScope world = Calls.requireOpen(handle.rank(), call).world();
            throw Calls.raise(world, call, new MpiError(ErrorClass.WIN, "the window has been freed"));
        }
    }
}
