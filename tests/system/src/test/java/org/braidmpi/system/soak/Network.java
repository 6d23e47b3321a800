package org.braidmpi.system.soak;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.braidmpi.btl.ofi.RealLibrary;
import org.braidmpi.btl.openib.OpenibProvider;

/** What carries a soak's messages. */
enum Network {
    SM,
    TCP,
    /** Two pretend hosts, so shared memory and TCP together. */
    MIXED,
    /** The verbs transport on the strict fake device, which needs the ranks to be threads of one process. */
    FAKE_VERBS,
    /** The verbs transport on this host's device. */
    VERBS,

    /**
     * The transport ofi over libfabric's tcp;ofi_rxm, over its sockets, and over the strict fake of EFA, cxi and opx.
     */
    OFI_RXM,
    OFI_SOCKETS,
    FAKE_OFI;

    /** Whether its ranks are threads. */
    boolean isFake() {
        return this == FAKE_VERBS || this == FAKE_OFI;
    }

    boolean needsLibfabric() {
        return this == OFI_RXM || this == OFI_SOCKETS;
    }

    static List<Network> available() {
        return Stream.of(values())
                .filter(network -> network != VERBS || new OpenibProvider().hostHasCard())
                .filter(network -> !network.needsLibfabric() || RealLibrary.isInstalled())
                .toList();
    }

    static Network named(String name) {
        List<String> labels = Stream.of(values()).map(Network::label).toList();
        if (!labels.contains(name)) {
            throw new IllegalArgumentException("\"" + name + "\" is none of " + labels);
        }
        return values()[labels.indexOf(name)];
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
