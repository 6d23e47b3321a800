package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.openib.port.Port;
import org.braidmpi.btl.openib.port.PortScan;
import org.braidmpi.btl.openib.queue.PortResources;
import org.braidmpi.btl.openib.queue.Tuning;
import org.braidmpi.btl.openib.verbs.NativeVerbs;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.rdma.LockedMemory;

/** Opens the transport over a given library, on the best ports that work. */
public final class VerbsProvider implements BtlProvider {
    private final Verbs verbs;

    public VerbsProvider(Verbs verbs) {
        this.verbs = verbs;
    }

    static BtlProvider ofThisHost() throws Unavailable {
        return new VerbsProvider(NativeVerbs.load());
    }

    @Override
    public String name() {
        return OpenibProvider.NAME;
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {

        PortScan scan = new PortScan(verbs, OpenibSettings.portChoice(context.settings()));
        if (scan.usable().isEmpty()) {
            throw new Unavailable(String.join("; ", scan.skipped()));
        }
        Rails rails = new Rails(verbs, scan.usable(), context);
        List<String> failures = rails.failures();
        // A host with a working port is meant to use it, so this is not passed over in silence.
        if (!failures.isEmpty()
                && context.peers().layout().localRanks()[0] == context.peers().self()) {
            context.warn((rails.open().length == 0 ? "openib is not used: " : "") + String.join("; ", failures));
        }
        if (rails.open().length == 0) {
            throw new Unavailable(String.join("; ", failures));
        }
        if ("FORK".equalsIgnoreCase(System.getProperty("jdk.lang.Process.launchMechanism")) && !verbs.survivesFork()) {
            context.warn("with jdk.lang.Process.launchMechanism=FORK, starting a process may corrupt registered "
                    + "memory; drop that property, or set RDMAV_FORK_SAFE=1");
        }
        return new OpenibBtl(context, rails);
    }

    /** Sets up each port as a rank would, so that a limit which would stop a job shows here too. */
    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        Tuning tuning = OpenibSettings.tuning(settings, 1);
        PortScan scan = new PortScan(verbs, OpenibSettings.portChoice(settings));
        List<String> lines = new ArrayList<>();
        List<String> skipped = new ArrayList<>(scan.skipped());
        int chosen = 0;
        for (Port port : scan.usable()) {
            try {
                PortResources resources = PortResources.open(verbs, port, tuning);
                boolean isChosen = chosen++ < OpenibSettings.rails(settings, 1);
                lines.add((isChosen ? "chosen: " : "spare: ") + port.describe());
                lines.add("  limits: " + port.describeLimits());
                lines.add("  set-up: " + resources.describe());
                lines.addAll(resources.close());
            } catch (Unavailable e) {
                skipped.add(e.reason());
            }
        }
        if (chosen == 0) {
            throw new Unavailable(String.join("; ", skipped));
        }
        lines.addAll(skipped);
        lines.add("locked-memory limit: " + LockedMemory.limit());
        return lines;
    }
}
