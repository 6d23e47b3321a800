package org.braidmpi.launcher.agent;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/** An agent's private folder, for its socket and the files that were shipped to it. */
public final class JobFolder {
    /** Shipped files under this name are copied to the ranks' working folder. */
    public static final String PRELOADED = "preloaded/";

    private static final String PREFIX = "braid-job-";

    /** Lists the files that were made outside this folder. */
    private static final String PLACED = "placed";

    /** The path of a socket is limited to about 100 bytes. */
    private static final int LONGEST_PARENT = 60;

    private final Path path;
    private @Nullable FileChannel markLock;

    JobFolder(Path path) {
        this.path = path;
    }

    public static JobFolder create() throws IOException {
        String name = PREFIX + Long.toHexString(ThisHost.randomLong());
        StringBuilder refusals = new StringBuilder();
        for (String parent : parents()) {
            Path path = Path.of(parent, name).toAbsolutePath();
            try {
                if (isShortEnough(parent)) {
                    return new JobFolder(
                            File.separatorChar == '/'
                                    ? Files.createDirectory(
                                            path,
                                            PosixFilePermissions.asFileAttribute(
                                                    PosixFilePermissions.fromString("rwx------")))
                                    : Files.createDirectory(path));
                }
            } catch (IOException e) {
                refusals.append(' ').append(parent);
            }
        }
        throw new IOException("no folder can be made in any of" + refusals + "; set TMPDIR to one that is writable");
    }

    private static List<String> parents() {
        String standard = System.getProperty("java.io.tmpdir");
        return List.of(System.getenv().getOrDefault("TMPDIR", standard), standard, "/dev/shm");
    }

    private static boolean isShortEnough(String parent) {
        return Path.of(parent).toAbsolutePath().toString().getBytes(StandardCharsets.UTF_8).length < LONGEST_PARENT;
    }

    /** For {@code braid top}: the sockets in this user's folders, where a job started from here would put its own. */
    public static List<Path> socketsOfThisUser() {
        List<Path> sockets = new ArrayList<>();
        for (String parent : parents()) {
            File folder = new File(parent).getAbsoluteFile();
            if (isShortEnough(parent) && folder.isDirectory() && folder.canWrite()) {
                for (File child : Folders.children(folder)) {
                    if (child.getName().startsWith(PREFIX) && isOwn(child.toPath())) {
                        sockets.add(new JobFolder(child.toPath()).socket());
                    }
                }
                break;
            }
        }
        return sockets;
    }

    /** A user with no name, as in some containers, can only tell by who may enter. */
    private static boolean isOwn(Path folder) {
        try {
            String user = System.getProperty("user.name");
            String owner = Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).getName();
            return (owner.equals(user) || user.equals("?")) && Files.exists(folder.resolve(hostMark()));
        } catch (IOException e) {
            return false;
        }
    }

    Path path() {
        return path;
    }

    public Path socket() {
        return path.resolve("agent");
    }

    Path shipped() {
        return path.resolve("shipped");
    }

    /** Adds a piece to a shipped file, or makes a folder if the name ends in a slash. */
    void append(String name, boolean executable, byte[] bytes) throws IOException {
        Path file = shipped().resolve(name).normalize();
        if (!file.startsWith(shipped())) {
            throw new IOException("the shipped file " + name + " would lie outside the job's folder");
        }
        if (name.endsWith("/")) {
            Files.createDirectories(file);
            return;
        }
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        Files.write(file, bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        if (executable && !file.toFile().setExecutable(true)) {
            throw new IOException("cannot make " + file + " executable");
        }
    }

    /** Copies the preloaded files into a working folder, until the job ends. No other file is overwritten. */
    void placePreloaded(File working) throws IOException {
        place(shipped().resolve(PRELOADED).toFile(), working);
    }

    private void place(File source, File target) throws IOException {
        if (!source.exists()) {
            return;
        }
        if (!target.exists()) {
            try (OutputStream list = new FileOutputStream(path.resolve(PLACED).toFile(), true)) {
                list.write(new FieldWriter().text(target.getPath()).toBytes());
            }
            // Hosts that share the folder may do this at once, and none may see a half-written file.
            Path partial = target.toPath().resolveSibling("." + path.getFileName());
            Files.copy(source.toPath(), partial);
            if (!partial.toFile().renameTo(target)) {
                Files.delete(partial);
            }
        } else if (source.isFile() && Files.mismatch(source.toPath(), target.toPath()) >= 0) {
            throw new IOException("--preload-files would overwrite " + target + ", which has other contents");
        }
        for (File child : Folders.children(source)) {
            place(child, new File(target, child.getName()));
        }
    }

    public void remove() {
        File list = path.resolve(PLACED).toFile();
        if (list.exists()) {
            removePlaced(list);
        }
        Folders.removeTree(path.toFile());
        Sockets.discard(markLock);
    }

    private static void removePlaced(File list) {
        Deque<File> placed = new ArrayDeque<>();
        try {
            for (FieldReader names = new FieldReader(Files.readAllBytes(list.toPath())); names.hasMore(); ) {
                placed.addFirst(new File(names.text()));
            }
        } catch (IOException | IllegalArgumentException e) {
            // The list was cut short by a kill, before the file that it would have named was made.
        }
        for (File file : placed) {
            // A folder that the program has added to stays.
            file.delete();
        }
    }

    /** Removes the folders beside this one whose agents were killed, with all who could have cleaned up. */
    public void removeAbandoned() {
        File parent = path.toFile().getParentFile();
        for (String name : Objects.requireNonNullElse(parent.list(), new String[0])) {
            if (name.startsWith(PREFIX) && !path.endsWith(name)) {
                JobFolder other = new JobFolder(path.resolveSibling(name));
                if (other.isAbandoned(path)) {
                    other.remove();
                }
            }
        }
    }

    /** A process id would say nothing about an agent in another container, but its lock and its socket do. */
    private boolean isAbandoned(Path ours) {
        try (FileChannel mark = FileChannel.open(path.resolve(hostMark()), StandardOpenOption.WRITE)) {
            if (!Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(ours))
                    || mark.tryLock() == null) {
                return false;
            } else if (!Files.exists(socket())) {
                return true;
            }
            SocketChannel.open(UnixDomainSocketAddress.of(socket())).close();
            return false;
        } catch (IOException | OverlappingFileLockException e) {
            return e instanceof ConnectException;
        }
    }

    /**
     * Says whose the folder is, with a file that stays locked while this process lives. It names the host, since a
     * socket on a shared disk refuses every other.
     */
    public void mark() throws IOException {
        Path unlocked = path.resolve("mark");
        markLock = FileChannel.open(unlocked, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        try {
            markLock.lock();
        } catch (IOException e) {
            // The file system has no locks, and so no other job can take this one either.
        }
        Files.move(unlocked, path.resolve(hostMark()));
    }

    private static String hostMark() {
        return "on-" + ThisHost.name();
    }
}
