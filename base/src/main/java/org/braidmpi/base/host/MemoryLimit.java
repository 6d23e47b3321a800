package org.braidmpi.base.host;

/**
 * The memory that the control groups allow this process. Slurm limits the job, and runs its tasks in groups further
 * down, where Java 17 alone looks.
 */
public final class MemoryLimit {
    private MemoryLimit() {}

    /** In bytes; {@link Long#MAX_VALUE} or near it if there is no limit. */
    public static long ofThisProcess() {
        return of(ThisHost.read("/proc/self/cgroup"), "/sys/fs/cgroup");
    }

    /** @param groups lines such as "0::/job/step", or of version 1 such as "4:memory:/job/step" */
    static long of(String groups, String root) {
        long least = Long.MAX_VALUE;
        for (String line : groups.split("\n")) {
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && fields[1].isEmpty()) {
                least = Math.min(least, leastAbove(root, fields[2], "/memory.max"));
            } else if (fields.length == 3 && fields[1].contains("memory")) {
                least = Math.min(least, leastAbove(root + "/" + fields[1], fields[2], "/memory.limit_in_bytes"));
            }
        }
        return least;
    }

    private static long leastAbove(String root, String group, String file) {
        String text = ThisHost.read(root + group + file).strip();
        long own = text.isEmpty() || text.equals("max") ? Long.MAX_VALUE : Long.parseLong(text);
        int slash = group.lastIndexOf('/');
        return slash < 0 ? own : Math.min(own, leastAbove(root, group.substring(0, slash), file));
    }
}
