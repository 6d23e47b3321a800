package org.braidmpi.system.soak;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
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
    VERBS;

    static List<Network> available() {
        return Stream.of(values())
                .filter(network -> network != VERBS || OpenibProvider.hostHasDevice())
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
