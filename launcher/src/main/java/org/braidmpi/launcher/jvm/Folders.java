package org.braidmpi.launcher.jvm;

import java.io.File;
import java.nio.file.Files;
import java.util.Objects;

/** Listing and removing folders, where a failure is not worth a word. */
public final class Folders {
    private Folders() {}

    /** Follows no link. */
    public static void removeTree(File file) {
        if (!file.delete() && !Files.isSymbolicLink(file.toPath())) {
            for (File child : children(file)) {
                removeTree(child);
            }
            file.delete();
        }
    }

    public static File[] children(File folder) {
        return Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    }
}
