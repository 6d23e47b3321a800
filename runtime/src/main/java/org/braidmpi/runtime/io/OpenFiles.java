package org.braidmpi.runtime.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.RankPart;
import org.braidmpi.runtime.survival.Survival;
import org.jspecify.annotations.Nullable;

/** The files of one rank. Call it inside the rank's lock. */
public final class OpenFiles implements RankPart {
    private final BlockPool blocks;
    private final Survival survival;
    private final Set<OpenFile> open = ConcurrentHashMap.newKeySet();

    /** The directories that have been searched for abandoned side files, which is worth it once in a job. */
    private final Set<Path> swept = new HashSet<>();

    long accessedBytes;

    public OpenFiles(BlockPool blocks, Survival survival) {
        this.survival = survival;
        this.blocks = blocks;
    }

    @Override
    public long accessedBytes() {
        return accessedBytes;
    }

    /** Collective. If the file cannot be opened at one rank, it fails at all. */
    public OpenFile open(Communicator comm, @Nullable String filename, int amode, Map<String, String> given) {
        if (comm.isInter()) {
            throw new MpiError(ErrorClass.COMM, "comm is an intercommunicator, but a file needs one group");
        }
        AccessMode mode = new AccessMode(amode);
        Path path = IoErrors.path(filename);
        FileGroup group = new FileGroup(comm, path, blocks, survival);
        boolean first = group.rank() == 0;
        long job = comm.rank().layout().jobId();
        AtomicReference<@Nullable Disk> opened = new AtomicReference<>();
        try {
            // This also keeps rank 0 from creating the file while another rank still closes an earlier one.
            group.requireSame("amode", amode);
            group.attempt(first, () -> opened.set(new Disk(path, mode.options(true))));
            group.attempt(!first, () -> opened.set(new Disk(path, mode.options(false))));
            Disk disk = Objects.requireNonNull(opened.get());
            Hints hints = group.agreeOnHints(new LinkedHashMap<>(given));
            String name = group.fromFirst(first ? SharedPointer.newName(hints, job, group.hosts() == 1) : "");
            SharedPointer shared =
                    new SharedPointer(path.toAbsolutePath().resolveSibling(IoErrors.path(name)), group.size());
            if (first && group.size() > 1 && swept.add(shared.directory())) {
                SharedPointer.removeAbandoned(shared.directory(), job);
            }
            shared.restart(mode.has(AccessMode.APPEND) ? group.greatest(disk.size()) : 0);
            OpenFile file = new OpenFile(comm.rank(), this, group, path, mode, hints, disk, shared);
            open.add(file);
            return file;
        } catch (MpiError e) {
            Disk disk = opened.get();
            if (disk != null) {
                disk.close();
            }
            group.free();
            throw e;
        } finally {
            comm.setUnfinishedChild(null);
        }
    }

    public static void delete(@Nullable String filename) {
        Path path = IoErrors.path(filename);
        IoErrors.refuseDirectory(path);
        try {
            Files.delete(path);
        } catch (IOException e) {
            throw IoErrors.of("delete", path, e);
        }
    }

    /** The job is over: closes what the user left open. */
    @Override
    public void close() {
        for (OpenFile file : open) {
            file.abandon();
        }
    }

    void onClosed(OpenFile file) {
        open.remove(file);
    }
}
