package org.braidmpi.runtime.comm;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.jspecify.annotations.Nullable;

/** What a rank tells its program about the job. */
public final class Environment {
    public static final int LAST_ERROR_CODE = 92;

    private Environment() {}

    /** The value of one of MPI's own attribute keys of a communicator, or null if the key is not one. */
    public static @Nullable Object attribute(Rank rank, int keyval) {
        return switch (keyval) {
            case 0 -> Integer.MAX_VALUE;
            case 1 -> Communicator.PROC_NULL;
            case 2 -> Communicator.ANY_SOURCE;
            case 3 -> false;
            case 4 -> rank.layout().appNumber();
            case 5 -> LAST_ERROR_CODE;
            case 6 -> rank.layout().universeSize();
            default -> null;
        };
    }

    /** The entries of INFO_ENV. */
    public static Map<String, String> describe(Rank rank) {
        JobLayout layout = rank.layout();
        String[] command = System.getProperty("sun.java.command", "java").split(" ", 2);
        String size = Integer.toString(layout.size());
        Map<String, String> entries = new LinkedHashMap<>();
        entries.put("command", command[0]);
        if (command.length > 1) {
            entries.put("argv", command[1]);
        }
        entries.put("maxprocs", size);
        entries.put("soft", size);
        entries.put("host", layout.hostName());
        String arch = System.getProperty("os.arch");
        entries.put("arch", arch.equals("amd64") ? "x86_64" : arch);
        entries.put("wdir", System.getProperty("user.dir"));
        entries.put(
                "thread_level",
                "MPI_THREAD_"
                        + List.of("SINGLE", "FUNNELED", "SERIALIZED", "MULTIPLE")
                                .get(rank.threadLevel()));
        entries.put("ompi_num_apps", "1");
        entries.put("ompi_first_rank", "0");
        entries.put("ompi_np", size);
        return entries;
    }
}
