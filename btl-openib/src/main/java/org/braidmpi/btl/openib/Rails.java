package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.btl.openib.port.Port;
import org.braidmpi.btl.openib.port.PortList;
import org.braidmpi.btl.openib.queue.Tuning;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.rdma.Cards;
import org.braidmpi.rte.bootstrap.JobLayout;

/** The ports of one rank. Those that it prefers open in Init, and a spare one when a peer is best reached by it. */
final class Rails {
    private final Verbs verbs;
    private final BtlContext context;
    private final Tuning tuning;
    private final DeviceEvents events;
    private final List<Port> offered = new ArrayList<>();
    private final Map<String, Rail> byName = new HashMap<>();
    private final Set<String> complainedOf = new HashSet<>();
    private final List<String> failures = new ArrayList<>();
    private final PortList list;
    private Rail[] open = {};

    /** @param usable the fastest first */
    Rails(Verbs verbs, List<Port> usable, BtlContext context) {
        this.verbs = verbs;
        this.context = context;
        JobLayout layout = context.peers().layout();
        tuning = OpenibSettings.tuning(context.settings(), layout.size() - 1);
        events = new DeviceEvents(context);
        int best = usable.get(0).merit();
        List<Port> fastest =
                usable.stream().filter(port -> port.merit() == best).toList();
        // Where only some ports can be open, all ranks must open the same ones.
        boolean ample = verbs.hasAmpleLockedMemory();
        List<Port> ordered = ample
                ? Cards.inOrder(fastest, port -> verbs.isNear(port.address().device()), layout)
                : new ArrayList<>(fastest);
        ordered.addAll(usable.subList(fastest.size(), usable.size()));
        int share = Cards.share(fastest.size(), layout);
        int rails = OpenibSettings.rails(context.settings(), share);
        for (Port port : ordered) {
            try {
                if (open.length < rails) {
                    open(port);
                    offered.add(port);
                } else if (ample && failures.isEmpty()) {
                    // What has stopped one port, such as the locked-memory limit, would stop a spare one too.
                    offered.add(port);
                }
            } catch (Unavailable e) {
                failures.add(e.reason());
            }
        }
        list = new PortList(offered.stream().map(Port::address).toList(), share, rails);
    }

    /** Why ports could not be opened in Init. */
    List<String> failures() {
        return failures;
    }

    PortList list() {
        return list;
    }

    Rail[] open() {
        return open;
    }

    /** The rail of a port of the {@link #list}. */
    Rail of(int index) throws Unavailable {
        Port port = offered.get(index);
        Rail rail = byName.get(port.name());
        try {
            return rail != null ? rail : open(port);
        } catch (Unavailable e) {
            if (complainedOf.add(port.name())) {
                context.warn(e.reason());
            }
            throw e;
        }
    }

    private Rail open(Port port) throws Unavailable {
        evictIdleRegistrations();
        Rail rail = Rail.open(verbs, port, tuning, context, events, this::evictIdleRegistrations);
        byName.put(port.name(), rail);
        open = Arrays.copyOf(open, open.length + 1);
        open[open.length - 1] = rail;
        return rail;
    }

    /** The rank's ports share one locked-memory limit. Returns whether any had something to give back. */
    boolean evictIdleRegistrations() {
        boolean any = false;
        for (Rail rail : open) {
            any |= rail.registrations().evictIdle();
        }
        return any;
    }

    void close() {
        for (Rail rail : open) {
            rail.close();
        }
        events.run();
    }
}
