package org.braidmpi.doctor;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.BmlSettings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.rdma.LockedMemory;

/**
 * What one host says of itself.
 *
 * @param cards the transports that it has a card for
 * @param transports as {@code braid info} describes them
 */
record Checkup(
        String host,
        String system,
        String java,
        String lockedMemory,
        long sharedBytes,
        List<String> cards,
        List<String> transports) {
    /** Docker's default is this much, which a few ranks fill. */
    private static final long TOO_LITTLE_SHARED = 64L << 20;

    static Checkup ofThisHost(String name, Settings settings) {
        String given = settings.get(SegmentFiles.DIRECTORY);
        File shared = new File(given.isEmpty() ? "/dev/shm" : given);
        return new Checkup(
                name,
                "Braid " + Installation.version() + ", " + System.getProperty("os.name") + " "
                        + System.getProperty("os.version") + " on " + System.getProperty("os.arch") + ", "
                        + Runtime.getRuntime().availableProcessors() + " processors",
                System.getProperty("java.version"),
                LockedMemory.limit(),
                shared.canWrite() ? shared.getUsableSpace() : 0,
                Bml.providers().stream()
                        .filter(BtlProvider::hostHasCard)
                        .map(BtlProvider::name)
                        .toList(),
                new BmlSettings().findings(settings));
    }

    List<String> describe(long clockMicros) {
        List<String> lines = new ArrayList<>(List.of(
                system,
                "Java " + java,
                String.format(Locale.ROOT, "clock: %+.1f ms from the first host's", clockMicros / 1e3),
                "locked memory: " + lockedMemory,
                "/dev/shm: " + (sharedBytes >> 20) + " MiB free"));
        lines.addAll(transports);
        return lines;
    }

    List<String> faults(Checkup first, long clockMicros) {
        List<String> faults = new ArrayList<>();
        if (Runtime.Version.parse(java).feature()
                != Runtime.Version.parse(first.java).feature()) {
            faults.add("it has Java " + java + ", but " + first.host + " has " + first.java
                    + ". Install one version at the same path on all hosts");
        }
        if (Math.abs(clockMicros) > 1_000_000) {
            faults.add("its clock is " + clockMicros / 1000 + " ms off, which confuses logs and shared files. Run NTP");
        }
        if (!cards.isEmpty() && !lockedMemory.equals(LockedMemory.UNLIMITED)) {
            faults.add("it has an RDMA card, but locked memory is limited to " + lockedMemory + ". "
                    + LockedMemory.REMEDY);
        }
        if (sharedBytes <= TOO_LITTLE_SHARED) {
            faults.add(
                    "/dev/shm has " + (sharedBytes >> 20) + " MiB for this user. Enlarge it: with Docker by --shm-size,"
                            + " in a pod by an emptyDir whose medium is Memory");
        }
        return faults;
    }
}
