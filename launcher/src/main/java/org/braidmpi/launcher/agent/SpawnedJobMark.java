package org.braidmpi.launcher.agent;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.rte.bootstrap.AgentBootstrap;
import org.jspecify.annotations.Nullable;

/**
 * How the mpirun of a spawned job shows itself to its parents' agent, when jobs outlive their ranks. The rank that
 * started it would wait for it, but may be dead. It is a file in the agent's folder, which is locked while the job runs
 * and is not empty if the job has succeeded.
 */
public final class SpawnedJobMark {
    private static final String PREFIX = "spawned-";

    private final FileChannel file;

    private SpawnedJobMark(FileChannel file) {
        this.file = file;
    }

    /** Null if the parents' launcher is not Braid's, or has gone. */
    public static @Nullable SpawnedJobMark make(Map<String, String> environment) {
        String socket = environment.get(AgentBootstrap.SOCKET_VARIABLE);
        try {
            if (socket == null) {
                return null;
            }
            Path path = Path.of(socket).resolveSibling(PREFIX + Long.toHexString(ThisHost.randomLong()));
            FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            file.lock();
            return new SpawnedJobMark(file);
        } catch (IOException e) {
            return null;
        }
    }

    /** The lock lasts until this process exits. */
    public void noteSuccess() {
        try {
            file.write(ByteBuffer.allocate(1));
        } catch (IOException e) {
            // The parents' job then goes by its own ranks alone.
        }
    }

    /** Waits for every job that has a mark in the folder, and returns whether any has succeeded. */
    static boolean awaitAll(Path folder) throws InterruptedException {
        boolean succeeded = false;
        for (File mark : Folders.children(folder.toFile())) {
            if (mark.getName().startsWith(PREFIX)) {
                succeeded |= await(mark);
            }
        }
        return succeeded;
    }

    /** It polls, since a thread that is blocked in the kernel would delay this process's exit. */
    private static boolean await(File mark) throws InterruptedException {
        try (FileChannel file = FileChannel.open(mark.toPath(), StandardOpenOption.WRITE)) {
            while (file.tryLock() == null) {
                Thread.sleep(20);
            }
            return file.size() > 0;
        } catch (IOException e) {
            return false;
        }
    }
}
