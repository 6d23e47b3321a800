package org.braidmpi.runtime.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Gives a failure of the file system its MPI error class. */
final class IoErrors {
    /** Java has no exception class for most error numbers, only the C library's text. */
    private static final Map<String, ErrorClass> REASONS = Map.of(
            "no space left", ErrorClass.NO_SPACE,
            "not enough space", ErrorClass.NO_SPACE,
            "quota exceeded", ErrorClass.QUOTA,
            "read-only file system", ErrorClass.READ_ONLY,
            "not permitted", ErrorClass.ACCESS,
            "a directory", ErrorClass.BAD_FILE,
            "name too long", ErrorClass.BAD_FILE,
            "levels of symbolic links", ErrorClass.BAD_FILE,
            " busy", ErrorClass.FILE_IN_USE,
            "used by another process", ErrorClass.FILE_IN_USE);

    private IoErrors() {}

    static Path path(@Nullable String filename) {
        if (filename == null || filename.isEmpty()) {
            throw new MpiError(ErrorClass.BAD_FILE, "filename is " + (filename == null ? "null" : "empty"));
        }
        try {
            return Path.of(filename);
        } catch (InvalidPathException e) {
            throw new MpiError(ErrorClass.BAD_FILE, "filename is \"" + filename + "\": " + e.getReason(), e);
        }
    }

    static void refuseDirectory(Path path) {
        if (Files.isDirectory(path)) {
            throw new MpiError(ErrorClass.BAD_FILE, "filename is \"" + path + "\", which is a directory");
        }
    }

    /** {@code action} is a verb, such as "open". */
    static MpiError of(String action, Path path, IOException cause) {
        String reason = cause instanceof FileSystemException named ? named.getReason() : cause.getMessage();
        ErrorClass errorClass;
        if (cause instanceof NoSuchFileException) {
            errorClass = ErrorClass.NO_SUCH_FILE;
            reason = "there is no such file or directory";
        } else if (cause instanceof FileAlreadyExistsException) {
            errorClass = ErrorClass.FILE_EXISTS;
            reason = "it exists already";
        } else if (cause instanceof AccessDeniedException) {
            errorClass = ErrorClass.ACCESS;
            reason = "permission is denied";
        } else {
            reason = reason == null ? cause.toString() : reason;
            errorClass = classOf(reason, action.equals("write"), path);
        }
        return new MpiError(errorClass, "cannot " + action + " \"" + path + "\": " + reason, cause);
    }

    private static ErrorClass classOf(String reason, boolean writing, Path path) {
        String lower = reason.toLowerCase(Locale.ROOT);
        for (Map.Entry<String, ErrorClass> known : REASONS.entrySet()) {
            if (lower.contains(known.getKey())) {
                return known.getValue();
            }
        }
        // The text may be in the user's language, so ask the file system as well.
        java.io.File file = path.toFile();
        return writing && file.getTotalSpace() > 0 && file.getUsableSpace() == 0 ? ErrorClass.NO_SPACE : ErrorClass.IO;
    }
}
