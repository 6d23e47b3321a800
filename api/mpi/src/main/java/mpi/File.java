package mpi;

import static mpi.Calls.API;
import static org.braidmpi.runtime.io.FileCall.Pointer.EXPLICIT;
import static org.braidmpi.runtime.io.FileCall.Pointer.INDIVIDUAL;
import static org.braidmpi.runtime.io.FileCall.Pointer.SHARED;

import java.nio.Buffer;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.ErrorMode;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.io.FileCall;
import org.braidmpi.runtime.io.FileCall.Pointer;
import org.braidmpi.runtime.io.OpenFile;
import org.braidmpi.runtime.io.OpenFiles;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have open together. Each rank sees it through a {@linkplain #setView view},
 * in whose etypes offsets and pointers count; at first that is the whole file, in bytes.
 *
 * <p>Every rank must make the collective calls, in the same order. A collective read or write merges small pieces into
 * large ones, and if it fails at one rank it fails at all. Errors are thrown until {@link #setErrhandler} says
 * otherwise.
 */
public final class File implements AutoCloseable {
    private static final boolean READ = false;
    private static final boolean WRITE = true;

    private final Handler scope;
    private volatile @Nullable OpenFile open;
    private volatile FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

    private static final class Handler implements ErrorScope {
        private final Rank rank;
        private volatile ErrorMode mode = ErrorMode.RETURN;

        Handler(Rank rank) {
            this.rank = rank;
        }

        @Override
        public Rank rank() {
            return rank;
        }

        @Override
        public ErrorMode errorMode() {
            return mode;
        }
    }

    /**
     * Collective: opens a file.
     *
     * @param amode one of {@link MPI#MODE_RDONLY}, {@link MPI#MODE_WRONLY} and {@link MPI#MODE_RDWR}, joined by {@code
     * |} with any other file modes
     */
    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, MPI.INFO_NULL);
    }

    /** Collective: opens a file with hints; see {@link #setInfo}. */
    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        Communicator members = Comm.resolve("File", "comm", comm);
        scope = new Handler(members.rank());
        open = API.call(
                scope, "File", () -> Instance.of(scope.rank).files().open(members, filename, amode, hints(info)));
    }

    /**
     * Collective: closes the file. It returns when every rank has called it, so all that they wrote is then in the
     * file. Closing again does nothing.
     */
    @Override
    public void close() throws MPIException {
        OpenFile file = open;
        if (file != null && scope.rank.isOpen()) {
            API.run(scope, "close", () -> {
                open = null;
                file.close();
            });
            scope.mode = ErrorMode.RETURN;
        }
    }

    /** Deletes a file. One rank calls this. */
    public static void delete(String filename) throws MPIException {
        delete(filename, MPI.INFO_NULL);
    }

    /** As {@link #delete(String)}; no hint has an effect. */
    public static void delete(String filename, Info info) throws MPIException {
        API.run(new Handler(API.rank("delete")), "delete", () -> OpenFiles.delete(filename));
    }

    /** Collective: cuts the file to a number of bytes, or extends it with zeros. No pointer moves. */
    public void setSize(long size) throws MPIException {
        run("setSize", file -> file.setSize(size));
    }

    /** Collective: reserves space for the first {@code size} bytes, extending the file if need be. */
    public void preallocate(long size) throws MPIException {
        run("preallocate", file -> file.preallocate(size));
    }

    /** The file's length in bytes. */
    public long getSize() throws MPIException {
        return call("getSize", OpenFile::size);
    }

    /** The ranks that opened the file. */
    public Group getGroup() throws MPIException {
        return call("getGroup", file -> new Group(file.members()));
    }

    /** The mode with which the file was opened. */
    public int getAMode() throws MPIException {
        return call("getAMode", OpenFile::accessMode);
    }

    /**
     * Collective: sets hints. {@code cb_nodes} is the number of ranks that do the reading and writing of a merged
     * access, {@code cb_buffer_size} the bytes that each handles at a time, and {@code collective_buffering=false}
     * turns merging off.
     */
    public void setInfo(Info info) throws MPIException {
        run("setInfo", file -> file.setHints(hints(info)));
    }

    /** A new object with the hints in use. */
    public Info getInfo() throws MPIException {
        return call("getInfo", file -> new Info(file.hints()));
    }

    /**
     * Collective: sets which bytes this rank sees, and puts both pointers at 0.
     *
     * @param disp the byte at which the view starts, or with {@link MPI#MODE_SEQUENTIAL} {@link
     * MPI#DISPLACEMENT_CURRENT}
     * @param etype the unit of offsets
     * @param filetype made of etypes, and repeated from {@code disp} on; its gaps are hidden
     * @param datarep "native" or "internal" for bytes as they are in memory, or "external32" for big-endian
     */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
    }

    /** Collective: sets the view and hints. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) throws MPIException {
        run("setView", file -> {
            long start = file.setView(
                    disp,
                    Datatype.committed("etype", etype),
                    Datatype.committed("filetype", filetype),
                    datarep,
                    hints(info));
            view = new FileView(start, etype, filetype, datarep);
        });
    }

    /** The view last set, with the very datatypes that were passed. */
    public FileView getView() {
        return view;
    }

    /** Reads at an offset. At the end of the file the status counts fewer items. */
    public Status readAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return alone("readAt", READ, EXPLICIT, offset, buf, count, type);
    }

    /** As {@link #readAt}, but collective. */
    public Status readAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return together("readAtAll", READ, EXPLICIT, offset, buf, count, type);
    }

    /** As {@link #readAt}, with a request. */
    public Request iReadAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return startAlone("iReadAt", READ, EXPLICIT, offset, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iReadAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadAt(offset, (Object) buf, count, type);
    }

    /** Starts {@link #readAtAll}, and waits for no other rank. */
    public Request iReadAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return startTogether("iReadAtAll", READ, EXPLICIT, offset, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iReadAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadAtAll(offset, (Object) buf, count, type);
    }

    /** Starts {@link #readAtAll}. No other collective call on this file may come before {@link #readAtAllEnd}. */
    public void readAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("readAtAll", READ, EXPLICIT, offset, buf, count, type);
    }

    /** Waits for the end of {@link #readAtAllBegin}, whose buffer {@code buf} is. */
    public Status readAtAllEnd(@Nullable Object buf) throws MPIException {
        return end("readAtAll");
    }

    /** Writes at an offset. */
    public Status writeAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return alone("writeAt", WRITE, EXPLICIT, offset, buf, count, type);
    }

    /** As {@link #writeAt}, but collective. */
    public Status writeAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return together("writeAtAll", WRITE, EXPLICIT, offset, buf, count, type);
    }

    /** As {@link #writeAt}, with a request. */
    public Request iWriteAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return startAlone("iWriteAt", WRITE, EXPLICIT, offset, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iWriteAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteAt(offset, (Object) buf, count, type);
    }

    /** Starts {@link #writeAtAll}, and waits for no other rank. */
    public Request iWriteAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return startTogether("iWriteAtAll", WRITE, EXPLICIT, offset, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iWriteAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteAtAll(offset, (Object) buf, count, type);
    }

    /** Starts {@link #writeAtAll}. No other collective call on this file may come before {@link #writeAtAllEnd}. */
    public void writeAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("writeAtAll", WRITE, EXPLICIT, offset, buf, count, type);
    }

    /** Waits for the end of {@link #writeAtAllBegin}, whose buffer {@code buf} is. */
    public Status writeAtAllEnd(@Nullable Object buf) throws MPIException {
        return end("writeAtAll");
    }

    /** Reads at this rank's pointer, and moves it on. At the end of the file the status counts fewer items. */
    public Status read(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return alone("read", READ, INDIVIDUAL, 0, buf, count, type);
    }

    /** As {@link #read}, but collective. */
    public Status readAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return together("readAll", READ, INDIVIDUAL, 0, buf, count, type);
    }

    /** As {@link #read}, with a request. */
    public Request iRead(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return startAlone("iRead", READ, INDIVIDUAL, 0, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iRead(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iRead((Object) buf, count, type);
    }

    /** Starts {@link #readAll}, and waits for no other rank. */
    public Request iReadAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return startTogether("iReadAll", READ, INDIVIDUAL, 0, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iReadAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadAll((Object) buf, count, type);
    }

    /** Starts {@link #readAll}. No other collective call on this file may come before {@link #readAllEnd}. */
    public void readAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("readAll", READ, INDIVIDUAL, 0, buf, count, type);
    }

    /** Waits for the end of {@link #readAllBegin}, whose buffer {@code buf} is. */
    public Status readAllEnd(@Nullable Object buf) throws MPIException {
        return end("readAll");
    }

    /** Writes at this rank's pointer, and moves it on. */
    public Status write(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return alone("write", WRITE, INDIVIDUAL, 0, buf, count, type);
    }

    /** As {@link #write}, but collective. */
    public Status writeAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return together("writeAll", WRITE, INDIVIDUAL, 0, buf, count, type);
    }

    /** As {@link #write}, with a request. */
    public Request iWrite(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return startAlone("iWrite", WRITE, INDIVIDUAL, 0, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iWrite(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWrite((Object) buf, count, type);
    }

    /** Starts {@link #writeAll}, and waits for no other rank. */
    public Request iWriteAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return startTogether("iWriteAll", WRITE, INDIVIDUAL, 0, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iWriteAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteAll((Object) buf, count, type);
    }

    /** Starts {@link #writeAll}. No other collective call on this file may come before {@link #writeAllEnd}. */
    public void writeAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("writeAll", WRITE, INDIVIDUAL, 0, buf, count, type);
    }

    /** Waits for the end of {@link #writeAllBegin}, whose buffer {@code buf} is. */
    public Status writeAllEnd(@Nullable Object buf) throws MPIException {
        return end("writeAll");
    }

    /** Reads at the shared pointer, and moves it on. Ranks get their turns in any order. */
    public Status readShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return alone("readShared", READ, SHARED, 0, buf, count, type);
    }

    /** As {@link #readShared}, with a request. */
    public Request iReadShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return startAlone("iReadShared", READ, SHARED, 0, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iReadShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadShared((Object) buf, count, type);
    }

    /** Collective: reads at the shared pointer in the order of the ranks, and moves it past them all. */
    public Status readOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return together("readOrdered", READ, SHARED, 0, buf, count, type);
    }

    /** Starts {@link #readOrdered}. No other collective call on this file may come before {@link #readOrderedEnd}. */
    public void readOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("readOrdered", READ, SHARED, 0, buf, count, type);
    }

    /** Waits for the end of {@link #readOrderedBegin}, whose buffer {@code buf} is. */
    public Status readOrderedEnd(@Nullable Object buf) throws MPIException {
        return end("readOrdered");
    }

    /** Writes at the shared pointer, and moves it on. Ranks get their turns in any order. */
    public Status writeShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return alone("writeShared", WRITE, SHARED, 0, buf, count, type);
    }

    /** As {@link #writeShared}, with a request. */
    public Request iWriteShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return startAlone("iWriteShared", WRITE, SHARED, 0, buf, count, type);
    }

    /** As the form for any buffer. */
    public Request iWriteShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteShared((Object) buf, count, type);
    }

    /** Collective: writes at the shared pointer in the order of the ranks, and moves it past them all. */
    public Status writeOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return together("writeOrdered", WRITE, SHARED, 0, buf, count, type);
    }

    /** Starts {@link #writeOrdered}. No other collective call on this file may come before {@link #writeOrderedEnd}. */
    public void writeOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("writeOrdered", WRITE, SHARED, 0, buf, count, type);
    }

    /** Waits for the end of {@link #writeOrderedBegin}, whose buffer {@code buf} is. */
    public Status writeOrderedEnd(@Nullable Object buf) throws MPIException {
        return end("writeOrdered");
    }

    /**
     * Moves this rank's pointer by {@code offset} from {@link MPI#SEEK_SET}, {@link MPI#SEEK_CUR} or {@link
     * MPI#SEEK_END}.
     */
    public void seek(long offset, int whence) throws MPIException {
        run("seek", file -> file.seek(offset, whence));
    }

    /** Collective: as {@link #seek}, for the shared pointer. */
    public void seekShared(long offset, int whence) throws MPIException {
        run("seekShared", file -> file.seekShared(offset, whence));
    }

    /** The offset of this rank's pointer. */
    public long getPosition() throws MPIException {
        return call("getPosition", OpenFile::position);
    }

    /** The offset of the shared pointer. */
    public long getPositionShared() throws MPIException {
        return call("getPositionShared", OpenFile::sharedPosition);
    }

    /** The byte of the file at which an offset of the view lies. */
    public long getByteOffset(long offset) throws MPIException {
        return call("getByteOffset", file -> file.byteOffset(offset));
    }

    /** A type's extent in the file, in elements of its base. In every representation it is that in memory. */
    public int getTypeExtent(Datatype type) throws MPIException {
        Type known = call("getTypeExtent", file -> Datatype.defined("type", type));
        return Datatype.inElements(known.extent(), known);
    }

    /** Collective: in atomic mode, reads and writes that overlap take effect one after another. */
    public void setAtomicity(boolean atomic) throws MPIException {
        run("setAtomicity", file -> file.setAtomic(atomic));
    }

    /** Whether the file is in atomic mode. */
    public boolean getAtomicity() throws MPIException {
        return call("getAtomicity", OpenFile::isAtomic);
    }

    /** Collective: returns when all that any rank wrote before is on the device. */
    public void sync() throws MPIException {
        run("sync", OpenFile::sync);
    }

    /** Sets what an error on this file does. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        run("setErrhandler", file -> scope.mode = Errhandler.mode(errhandler));
    }

    /** What an error on this file does; at first {@link MPI#ERRORS_RETURN}. */
    public Errhandler getErrhandler() throws MPIException {
        return call("getErrhandler", file -> Errhandler.of(scope.mode));
    }

    /** Ends the job with a code if the handler is fatal, and otherwise does nothing. */
    public void callErrhandler(int errorCode) throws MPIException {
        run("callErrhandler", file -> Errhandler.call(scope, errorCode));
    }

    private Status alone(
            String call, boolean writing, Pointer pointer, long offset, @Nullable Object buf, int count, Datatype type)
            throws MPIException {
        return call(
                call,
                file -> StatusHandle.take(
                        file.access(describe(writing, pointer, offset, buf, count, type)), new Status()));
    }

    private Status together(
            String call, boolean writing, Pointer pointer, long offset, @Nullable Object buf, int count, Datatype type)
            throws MPIException {
        return call(
                call,
                file -> StatusHandle.take(
                        file.accessAll(describe(writing, pointer, offset, buf, count, type)), new Status()));
    }

    private Request startAlone(
            String call, boolean writing, Pointer pointer, long offset, @Nullable Object buf, int count, Datatype type)
            throws MPIException {
        return call(
                call,
                file -> Requests.attach(
                        new Request(), scope, file.access(describe(writing, pointer, offset, buf, count, type))));
    }

    private Request startTogether(
            String call, boolean writing, Pointer pointer, long offset, @Nullable Object buf, int count, Datatype type)
            throws MPIException {
        return call(
                call,
                file -> Requests.attach(
                        new Request(),
                        scope,
                        file.startAccessAll(describe(writing, pointer, offset, buf, count, type))));
    }

    private void begin(
            String call, boolean writing, Pointer pointer, long offset, @Nullable Object buf, int count, Datatype type)
            throws MPIException {
        run(call + "Begin", file -> file.begin(call, describe(writing, pointer, offset, buf, count, type)));
    }

    private Status end(String call) throws MPIException {
        return call(call + "End", file -> StatusHandle.take(file.end(call), new Status()));
    }

    private static FileCall describe(
            boolean writing, Pointer pointer, long offset, @Nullable Object buf, int count, Datatype type) {
        return new FileCall(writing, pointer, offset, buf, count, Datatype.committed("type", type));
    }

    private <T> T call(String call, Function<OpenFile, T> body) throws MPIException {
        return API.call(scope, call, () -> body.apply(requireOpen()));
    }

    private void run(String call, Consumer<OpenFile> body) throws MPIException {
        API.run(scope, call, () -> body.accept(requireOpen()));
    }

    private Map<String, String> hints(Info info) {
        return Info.hints(scope.rank, info);
    }

    private OpenFile requireOpen() {
        OpenFile file = open;
        if (file == null) {
            throw new MpiError(ErrorClass.FILE, "the file is closed");
        }
        return file;
    }
}
