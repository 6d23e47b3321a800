package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.braidmpi.base.host.ThisHost;

/**
 * What the ranks of one user know and no other user does. A PMIx server believes any process of its node that claims
 * to be a rank, so what passes through it can be read and forged.
 */
final class UserKey {
    static final String VARIABLE = "BRAID_JOB_KEY";
    static final String ADVICE = "give all ranks the same 32 or more random characters in " + VARIABLE;

    private UserKey() {}

    /** From the variable, or else from a file in the home folder, which the first job makes. */
    static Secret find(Map<String, String> environment) throws IOException {
        String given = environment.get(VARIABLE);
        if (given != null) {
            return of(given.strip().getBytes(StandardCharsets.UTF_8), VARIABLE);
        }
        Path file = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".braid", "key");
        byte[] key;
        Set<PosixFilePermission> rights;
        try {
            if (!Files.exists(file)) {
                create(file);
            }
            rights = Files.getPosixFilePermissions(file);
            key = Files.readAllBytes(file);
        } catch (IOException e) {
            throw new IOException("the key file " + file + " cannot be used (" + e + "); " + ADVICE, e);
        }
        if (!PosixFilePermissions.fromString("rwx------").containsAll(rights)) {
            throw new IOException("other users have access to " + file + "; remove it, and a new one will be made");
        }
        return of(key, file.toString());
    }

    private static Secret of(byte[] key, String source) throws IOException {
        if (key.length < Secret.KEY_BYTES) {
            throw new IOException(source + " has " + key.length + " bytes, but needs at least " + Secret.KEY_BYTES);
        }
        return new Secret(key);
    }

    /** Many ranks try at once. A link is made whole or not at all, even on NFS, and never replaces a file. */
    private static void create(Path file) throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(Objects.requireNonNull(file.getParent())), "key", "");
        try {
            Files.createLink(file, Files.write(draft, ThisHost.randomBytes(Secret.KEY_BYTES)));
        } catch (FileAlreadyExistsException e) {
            // Another rank was first.
        } finally {
            Files.delete(draft);
        }
    }
}
