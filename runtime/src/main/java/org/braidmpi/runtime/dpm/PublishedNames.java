package org.braidmpi.runtime.dpm;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.rte.bootstrap.MachineIdentity;
import org.jspecify.annotations.Nullable;

/**
 * Published names, as files in a folder that only the user can read. Jobs that were started apart need no server, and
 * hosts that share the home folder share the names. A file has the port, and then who published it.
 */
public final class PublishedNames {
    private static final long POLL_NANOS = 50_000_000;

    private final String chosenFolder;
    private final Progress progress;
    private final Map<String, String> published = new HashMap<>();

    PublishedNames(Settings settings, Progress progress) {
        chosenFolder = settings.get(DynamicSettings.NAME_DIRECTORY);
        this.progress = progress;
    }

    private record Entry(String port, String machine, long pid, String started, String hostName) {
        static Entry ofThisProcess(String port) {
            ProcessHandle self = ProcessHandle.current();
            return new Entry(port, MachineIdentity.identity(), self.pid(), startOf(self), ThisHost.name());
        }

        static Entry decode(byte[] bytes) {
            FieldReader in = new FieldReader(bytes);
            return new Entry(in.text(), in.text(), in.longInteger(), in.text(), in.text());
        }

        byte[] encode() {
            return new FieldWriter()
                    .text(port)
                    .text(machine)
                    .longInteger(pid)
                    .text(started)
                    .text(hostName)
                    .toBytes();
        }

        /** Whether the publisher is known to have died. Of a process on another machine nothing is known. */
        boolean isStale() {
            return machine.equals(MachineIdentity.identity())
                    && ProcessHandle.of(pid).filter(this::isPublisher).isEmpty();
        }

        /** An id may be given out again. Two readings of one start time can differ by a second. */
        private boolean isPublisher(ProcessHandle process) {
            String start = startOf(process);
            return start.isEmpty()
                    || started.isEmpty()
                    || Math.abs(Long.parseLong(start) - Long.parseLong(started)) < 3;
        }

        private static String startOf(ProcessHandle process) {
            return process.info()
                    .startInstant()
                    .map(Instant::getEpochSecond)
                    .map(String::valueOf)
                    .orElse("");
        }
    }

    public void publish(@Nullable String service, @Nullable String port) {
        Entry entry = Entry.ofThisProcess(DynamicProcesses.require("port", port));
        Path file = fileOf(service);
        try {
            // A link makes the whole file appear at once, or fails because the name is taken.
            Path draft = Files.createTempFile(file.getParent(), "draft", "");
            try {
                Files.write(draft, entry.encode());
                while (!link(file, draft)) {
                    Entry holder = read(file);
                    if (holder != null) {
                        throw new MpiError(
                                ErrorClass.SERVICE,
                                "the service \"" + service + "\" is published already, by process " + holder.pid()
                                        + " on " + holder.hostName() + ". If that has ended, remove " + file);
                    }
                    Files.deleteIfExists(file);
                }
            } finally {
                Files.delete(draft);
            }
        } catch (IOException e) {
            throw unusable(e);
        }
        published.put(service, entry.port());
    }

    private static boolean link(Path file, Path draft) throws IOException {
        try {
            Files.createLink(file, draft);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        }
    }

    public void unpublish(@Nullable String service, @Nullable String port) {
        DynamicProcesses.require("port", port);
        Path file = fileOf(service);
        Entry entry = read(file);
        if (entry == null || !entry.port().equals(port)) {
            throw new MpiError(ErrorClass.SERVICE, "the service \"" + service + "\" is not published with that port");
        }
        published.remove(service);
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** With the info key timeout, it waits that many seconds for the name to appear. */
    public String lookup(@Nullable String service, Map<String, String> info) {
        Path file = fileOf(service);
        long limit = RootConnection.timeoutNanos(info, 0);
        long start = System.nanoTime();
        Entry entry = read(file);
        for (; entry == null && System.nanoTime() - start < limit; entry = read(file)) {
            progress.await(() -> false, POLL_NANOS);
        }
        if (entry == null) {
            throw new MpiError(
                    ErrorClass.NAME, "the service \"" + service + "\" is not published in " + file.getParent());
        }
        return entry.port();
    }

    /** Takes back what this rank has published. It does not fail, for it also runs when the job has. */
    void withdrawAll() {
        for (Map.Entry<String, String> name : List.copyOf(published.entrySet())) {
            try {
                unpublish(name.getKey(), name.getValue());
            } catch (MpiError e) {
                published.remove(name.getKey());
            }
        }
    }

    /** Null if there is no such name, or only what a dead process or a damaged disk has left. */
    private @Nullable Entry read(Path file) {
        try {
            Entry entry = Entry.decode(Files.readAllBytes(file));
            return entry.isStale() ? null : entry;
        } catch (NoSuchFileException | IllegalArgumentException e) {
            return null;
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** A digest, because a service's name may be long or hold any character. */
    private Path fileOf(@Nullable String service) {
        byte[] name = DynamicProcesses.require("service", service).getBytes(StandardCharsets.UTF_8);
        try {
            return folder().resolve(HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(name), 0, 16));
        } catch (IOException e) {
            throw unusable(e);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private Path folder() throws IOException {
        if (!chosenFolder.isEmpty()) {
            return createPrivately(Path.of(chosenFolder));
        }
        Path home = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
        if (Files.isWritable(home)) {
            return createPrivately(home.resolve(".braid").resolve("names"));
        }
        Path shared = createPrivately(
                Path.of(System.getProperty("java.io.tmpdir"), "braid-names-" + System.getProperty("user.name")));
        Path own = Files.createTempFile(shared, "draft", "");
        try {
            if (!Files.getOwner(own).equals(Files.getOwner(shared, LinkOption.NOFOLLOW_LINKS))) {
                throw new IOException(shared + " belongs to another user");
            }
        } finally {
            Files.delete(own);
        }
        return shared;
    }

    private static Path createPrivately(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            return folder;
        }
        return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? Files.createDirectories(
                        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
                : Files.createDirectories(folder);
    }

    private static MpiError unusable(IOException cause) {
        return new MpiError(
                ErrorClass.OTHER,
                "the folder of published names is unusable (" + cause + "); choose another with the setting "
                        + DynamicSettings.NAME_DIRECTORY.name(),
                cause);
    }
}
