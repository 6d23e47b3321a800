package org.braidmpi.runtime.io;

import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/** The {@code amode} bits with which a file is opened. */
public record AccessMode(int bits) {
    public static final int CREATE = 1;
    public static final int RDONLY = 2;
    public static final int WRONLY = 4;
    public static final int RDWR = 8;
    public static final int DELETE_ON_CLOSE = 16;
    public static final int UNIQUE_OPEN = 32;
    public static final int EXCL = 64;
    public static final int APPEND = 128;
    public static final int SEQUENTIAL = 256;

    public AccessMode {
        String fault = null;
        if (bits < 0 || bits >= 2 * SEQUENTIAL) {
            fault = "has bits that are no file mode";
        } else if (Integer.bitCount(bits & (RDONLY | WRONLY | RDWR)) != 1) {
            fault = "must have exactly one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR";
        } else if ((bits & RDONLY) != 0 && (bits & (CREATE | EXCL)) != 0) {
            fault = "MODE_RDONLY cannot go with MODE_CREATE or MODE_EXCL";
        } else if ((bits & RDWR) != 0 && (bits & SEQUENTIAL) != 0) {
            fault = "MODE_RDWR cannot go with MODE_SEQUENTIAL";
        }
        if (fault != null) {
            throw new MpiError(ErrorClass.AMODE, "amode is " + bits + ", but " + fault);
        }
    }

    boolean has(int bit) {
        return (bits & bit) != 0;
    }

    /** How to open the file. Only the first rank to do so may create it. */
    Set<StandardOpenOption> options(boolean first) {
        Set<StandardOpenOption> options = new HashSet<>();
        if (!has(WRONLY)) {
            options.add(StandardOpenOption.READ);
        }
        if (!has(RDONLY)) {
            options.add(StandardOpenOption.WRITE);
        }
        if (first && has(CREATE)) {
            options.add(has(EXCL) ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
        }
        return options;
    }
}
