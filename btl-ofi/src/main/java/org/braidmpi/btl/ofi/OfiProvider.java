package org.braidmpi.btl.ofi;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.BtlSelection;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.JobLayout;

/**
 * Offers the transport. Unless the host has a card for it or the user names it, it looks into two folders and loads
 * nothing.
 */
public final class OfiProvider implements BtlProvider {
    public static final String NAME = "ofi";

    private static final File CLASSES = new File("/sys/class");

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        List<String> forCards = requireReason(context.settings());
        JobLayout layout = context.peers().layout();
        try {
            return FabricProvider.ofThisHost(context.settings(), forCards, layout.jobId(), layout.size())
                    .open(context);
        } catch (Unavailable e) {
            // This host was meant to use it, so this is not passed over in silence.
            if (layout.localRanks()[0] == layout.rank()) {
                context.warn("ofi is not used: " + e.reason());
            }
            throw e;
        }
    }

    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        return FabricProvider.ofThisHost(settings, requireReason(settings), ThisHost.randomLong(), 1)
                .describe(settings);
    }

    @Override
    public boolean hostHasCard() {
        return !providersForCards(CLASSES).isEmpty();
    }

    private static List<String> requireReason(Settings settings) throws Unavailable {
        List<String> forCards = providersForCards(CLASSES);
        if (forCards.isEmpty() && !settings.isGiven(OfiSettings.PROVIDERS) && !BtlSelection.names(settings, NAME)) {
            throw new Unavailable("this host has no EFA, Slingshot, Omni-Path or iWARP card");
        }
        return forCards;
    }

    /** The providers that drive the cards which the kernel lists, the best first. */
    static List<String> providersForCards(File classes) {
        List<String> providers = new ArrayList<>();
        if (Objects.requireNonNullElse(new File(classes, "cxi").list(), new String[0]).length > 0) {
            providers.add("cxi");
        }
        for (File card : Objects.requireNonNullElse(new File(classes, "infiniband").listFiles(), new File[0])) {
            if (card.getName().startsWith("hfi1")) {
                providers.addAll(List.of("opx", "psm2"));
            } else if (ThisHost.read(card + "/device/uevent").contains("DRIVER=efa\n")) {
                providers.add(0, "efa");
            } else if (ThisHost.read(card + "/node_type").contains("RNIC")) {
                providers.add("verbs;ofi_rxm");
            }
        }
        return providers;
    }
}
