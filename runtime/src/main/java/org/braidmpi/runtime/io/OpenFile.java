package org.braidmpi.runtime.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.io.FileCall.Pointer;
import org.jspecify.annotations.Nullable;

/** A file that the ranks of a communicator have opened together. Call it inside the rank's lock. */
public final class OpenFile {
    public static final int SEEK_SET = 600;
    public static final int SEEK_CUR = 602;
    public static final int SEEK_END = 604;
    public static final int DISPLACEMENT_CURRENT = -54278278;

    private final Rank rank;
    private final OpenFiles owner;
    private final FileGroup group;
    private final Path path;
    private final AccessMode mode;
    private final Disk disk;
    private final SharedPointer shared;
    private final Sequencer sequencer;

    private Hints hints;
    private FileLayout view = FileLayout.WHOLE_FILE;
    private Aggregators aggregators;
    /** The individual pointer, as a position of the view. */
    private long position;

    private boolean atomic;
    private @Nullable Split split;

    private record Split(String call, Operation operation) {}

    OpenFile(
            Rank rank,
            OpenFiles owner,
            FileGroup group,
            Path path,
            AccessMode mode,
            Hints hints,
            Disk disk,
            SharedPointer shared) {
        this.rank = rank;
        this.owner = owner;
        this.group = group;
        this.path = path;
        this.mode = mode;
        this.hints = hints;
        this.disk = disk;
        this.shared = shared;
        sequencer = new Sequencer(rank.progress());
        aggregators = new Aggregators(group, hints, view);
        position = shared.known();
    }

    /** Does a read or write of this rank alone, and returns it finished. */
    public Operation access(FileCall call) {
        FileAccess asked = prepare(call);
        BlockPool.Block scratch = group.blocks().take(asked.scratchBytes());
        try {
            return new Moved(group.outsideLock(() -> {
                boolean placed = call.pointer() != Pointer.SHARED || asked.bytes() == 0;
                return (placed ? asked : asked.at(shared.getAndAdd(asked.bytes()))).run(disk, scratch);
            }));
        } finally {
            group.blocks().give(scratch);
        }
    }

    /** Does a collective read or write, and returns it finished. With the shared pointer, ranks go in order. */
    public Operation accessAll(FileCall call) {
        StepSequence operation = collective(call);
        sequencer.run(operation);
        return succeeded(operation);
    }

    /** Starts what {@link #accessAll} does, and waits for nobody. */
    public Operation startAccessAll(FileCall call) {
        StepSequence operation = collective(call);
        sequencer.start(operation);
        return operation;
    }

    /** The first half of a split access. {@code name} pairs it with its second half. */
    public void begin(String name, FileCall call) {
        split = new Split(name, startAccessAll(call));
    }

    /** The second half of a split access. Returns it finished. */
    public Operation end(String name) {
        Split begun = split;
        if (begun == null || !begun.call().equals(name)) {
            String open = begun == null ? "none is" : begun.call() + "Begin is";
            throw new MpiError(ErrorClass.REQUEST, "this ends a " + name + "Begin, but " + open + " in progress");
        }
        split = null;
        rank.progress().await(begun.operation());
        return succeeded(begun.operation());
    }

    private StepSequence collective(FileCall call) {
        refuseSplit();
        if (rank.progress().lock().isShared()) {
            Confinement.refuse("buf", call.buffer());
        }
        StepSequence access = new CollectiveAccess(
                group, disk, aggregators, prepare(call), call.pointer() == Pointer.SHARED ? shared : null);
        if (Confinement.isConfined(call.buffer())) {
            rank.progress().background().pauseDuring(access);
        }
        return access;
    }

    /** Checks the call, and moves the individual pointer past what it asks for. */
    private FileAccess prepare(FileCall call) {
        if (call.pointer() == Pointer.SHARED) {
            // A member that has heard of a death may have closed the file, and taken the pointer with it.
            group.requireAlive();
        }
        if (call.pointer() != Pointer.SHARED) {
            refuseSequential();
        }
        if (call.writing()) {
            requireWritable();
            BufferCheck.readable("buf", call.buffer(), 0, call.count(), call.type());
        } else if (mode.has(AccessMode.WRONLY)) {
            throw new MpiError(ErrorClass.ACCESS, "\"" + path + "\" was opened with MODE_WRONLY");
        } else {
            BufferCheck.writable("buf", call.buffer(), 0, call.count(), call.type());
        }
        UserData payload = new UserData(call.buffer(), call.count(), call.type(), view.external());
        owner.accessedBytes += payload.bytes();
        if (payload.bytes() % view.etype().size() != 0) {
            throw new MpiError(
                    ErrorClass.TYPE,
                    "count is " + call.count() + " and type is " + call.type() + ", but their " + payload.bytes()
                            + " bytes are no whole number of the view's etype, " + view.etype());
        }
        long start = switch (call.pointer()) {
            case EXPLICIT -> view.position(call.offset());
            case INDIVIDUAL -> position;
            case SHARED -> 0;
        };
        view.checkRange(start, payload.bytes());
        if (call.pointer() == Pointer.INDIVIDUAL) {
            position += payload.bytes();
        }
        return new FileAccess(call.writing(), view, start, payload, atomic && !mode.has(AccessMode.RDONLY));
    }

    /** Collective. Returns the displacement, which for {@link #DISPLACEMENT_CURRENT} is the shared pointer's. */
    public long setView(
            long displacement, Type etype, Type filetype, @Nullable String representation, Map<String, String> given) {
        boolean current = displacement == DISPLACEMENT_CURRENT;
        if (current && !mode.has(AccessMode.SEQUENTIAL)) {
            throw new MpiError(
                    ErrorClass.ARG, "disp is DISPLACEMENT_CURRENT, but the file was not opened with MODE_SEQUENTIAL");
        }
        FileLayout asked = FileLayout.of(etype, filetype, representation).at(current ? 0 : displacement);
        settle();
        group.requireSame("whether datarep is external32", asked.external() ? 1 : 0);
        long pointer = mode.has(AccessMode.SEQUENTIAL) ? group.greatest(shared.known()) : 0;
        view = current ? asked.at(view.address(pointer)) : asked;
        position = 0;
        shared.restart(0);
        setHints(given);
        return view.displacement();
    }

    /** Collective. Keys that are not given keep their values. */
    public void setHints(Map<String, String> given) {
        settle();
        Map<String, String> all = new LinkedHashMap<>(hints.given());
        all.putAll(given);
        hints = group.agreeOnHints(all);
        aggregators = new Aggregators(group, hints, view);
    }

    public Map<String, String> hints() {
        return hints.inUse();
    }

    public void seek(long offset, int whence) {
        refuseSequential();
        checkWhence(whence);
        position = target(offset, whence, whence == SEEK_END ? view.end(disk.size()) : position);
    }

    /** Collective. */
    public void seekShared(long offset, int whence) {
        refuseSequential();
        checkWhence(whence);
        settle();
        group.requireSame("whence", whence);
        group.requireSame("offset", offset);
        long from = group.greatest(whence == SEEK_END ? view.end(disk.size()) : shared.known());
        shared.restart(target(offset, whence, from));
    }

    private long target(long offset, int whence, long from) {
        long base = whence == SEEK_SET ? 0 : from / view.etype().size();
        if (offset < -base) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "offset is " + offset + ", which from etype " + base + " lies before the view's start");
        }
        return view.position(offset > Long.MAX_VALUE - base ? offset : base + offset);
    }

    /** In etypes. */
    public long position() {
        refuseSequential();
        return position / view.etype().size();
    }

    /** In etypes. */
    public long sharedPosition() {
        group.requireAlive();
        return group.outsideLock(() -> shared.getAndAdd(0)) / view.etype().size();
    }

    /** The byte of the file at which an etype of the view starts. */
    public long byteOffset(long offset) {
        return view.address(view.position(offset));
    }

    public long size() {
        return disk.size();
    }

    /** Collective. */
    public void setSize(long size) {
        changeSize(size, () -> disk.resize(size));
    }

    /** Collective. */
    public void preallocate(long size) {
        changeSize(size, () -> disk.allocate(size));
    }

    private void changeSize(long size, Runnable change) {
        refuseSequential();
        requireWritable();
        if (size < 0) {
            throw new MpiError(ErrorClass.ARG, "size is " + size + ", but must not be negative");
        }
        settle();
        group.requireSame("size", size);
        group.attempt(group.rank() == 0, change);
    }

    /** Collective. */
    public void setAtomic(boolean flag) {
        settle();
        group.requireSame("flag", flag ? 1 : 0);
        atomic = flag;
    }

    public boolean isAtomic() {
        return atomic;
    }

    /** Collective. It returns when every rank's earlier writes are on the device. */
    public void sync() {
        settle();
        group.attempt(!mode.has(AccessMode.RDONLY), disk::force);
    }

    public int accessMode() {
        return mode.bits();
    }

    public Group members() {
        return group.members();
    }

    /** Collective. It returns when every rank has closed the file, and so all that they wrote is in it. */
    public void close() {
        rank.failures().closeCollectively(this::closeWithOthers);
    }

    private void closeWithOthers() {
        sequencer.drain();
        MpiError own = group.attemptAlone(disk::close);
        try {
            group.part();
            owner.onClosed(this);
            MpiError removal = group.attemptAlone(() -> removeFiles(group.rank() == 0));
            group.agree(own != null ? own : removal);
        } catch (MpiError e) {
            if (!e.errorClass().isSurvivable()) {
                throw e;
            }
            closeAlone(own);
        } finally {
            group.free();
        }
    }

    /** A member has died, perhaps the one that would have removed the files. */
    private void closeAlone(@Nullable MpiError own) {
        owner.onClosed(this);
        MpiError removal = group.attemptAlone(() -> removeFiles(true));
        MpiError failure = own != null ? own : removal;
        if (failure != null) {
            throw failure;
        }
    }

    /** Comes after every rank has closed the file, since a file server lets nobody use one that is deleted. */
    private void removeFiles(boolean here) {
        shared.close(here);
        if (here && mode.has(AccessMode.DELETE_ON_CLOSE)) {
            try {
                Files.deleteIfExists(path);
            } catch (IOException e) {
                throw IoErrors.of("delete", path, e);
            }
        }
    }

    /** The rank has ended. */
    void abandon() {
        owner.onClosed(this);
        try {
            shared.close(true);
            disk.close();
        } catch (MpiError e) {
            rank.peers().warn(e.getMessage());
        }
    }

    /** Comes before every collective call that is not a read or write. */
    private void settle() {
        refuseSplit();
        sequencer.drain();
    }

    private void refuseSplit() {
        if (split != null) {
            throw new MpiError(
                    ErrorClass.REQUEST, split.call() + "Begin is in progress; call " + split.call() + "End first");
        }
    }

    private void refuseSequential() {
        if (mode.has(AccessMode.SEQUENTIAL)) {
            throw new MpiError(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "\"" + path + "\" was opened with MODE_SEQUENTIAL, which allows only the shared and ordered forms");
        }
    }

    private void requireWritable() {
        if (mode.has(AccessMode.RDONLY)) {
            throw new MpiError(ErrorClass.READ_ONLY, "\"" + path + "\" was opened with MODE_RDONLY");
        }
    }

    private static void checkWhence(int whence) {
        if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) {
            throw new MpiError(ErrorClass.ARG, "whence is " + whence + ", but must be SEEK_SET, SEEK_CUR or SEEK_END");
        }
    }

    private static Operation succeeded(Operation operation) {
        MpiError failure = operation.error();
        if (failure != null) {
            throw failure;
        }
        return operation;
    }

    private static final class Moved extends Operation {
        private final long bytes;

        Moved(long bytes) {
            this.bytes = bytes;
        }

        @Override
        public long bytes() {
            return bytes;
        }
    }
}
