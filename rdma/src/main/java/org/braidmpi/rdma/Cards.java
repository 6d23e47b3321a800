package org.braidmpi.rdma;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.rte.bootstrap.JobLayout;

/** Deals the cards of a host to its ranks. */
public final class Cards {
    private Cards() {}

    /** Whether the card hangs on a processor that this rank may run on. If the system does not say, it does. */
    public static boolean isNear(String sysfsFolder) {
        String cpus = ThisHost.read(sysfsFolder + "/device/local_cpulist");
        return cpus.isBlank() || ThisHost.parseCpuList(cpus).intersects(ThisHost.allowedCpus());
    }

    /** How many of so many cards fall to each rank of the host, at least one. */
    public static int share(int cards, JobLayout layout) {
        return Math.max(1, -Math.floorDiv(-cards, layout.localRanks().length));
    }

    /** Equally fast cards as this rank prefers them: the near ones first, and each rank starts with another. */
    public static <T> List<T> inOrder(List<T> cards, Predicate<T> isNear, JobLayout layout) {
        int skipped = Arrays.binarySearch(layout.localRanks(), layout.rank()) * share(cards.size(), layout);
        List<T> ordered = new ArrayList<>();
        for (Predicate<T> group : List.of(isNear, isNear.negate())) {
            List<T> part = new ArrayList<>(cards.stream().filter(group).toList());
            Collections.rotate(part, -skipped);
            ordered.addAll(part);
        }
        return ordered;
    }
}
