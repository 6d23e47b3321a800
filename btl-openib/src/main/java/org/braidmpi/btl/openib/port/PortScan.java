package org.braidmpi.btl.openib.port;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.btl.openib.verbs.VerbsFailure;

/** The ports of this host: those that could carry a job, the fastest first, and why each other cannot. */
public final class PortScan {
    /** A table may have a thousand entries, filled from the start, and each look is a system call. */
    private static final int MOST_EMPTY_GIDS = 16;

    /** An address vector has one byte for the index. */
    private static final int MOST_GIDS = 256;

    private static final int PARTITION_BITS = 0x7fff;

    private final PortChoice choice;
    private final List<Port> usable = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();

    /** Leaves nothing open. */
    public PortScan(Verbs verbs, PortChoice choice) {
        this.choice = choice;
        try {
            List<Device.Listed> devices = Device.list(verbs);
            if (devices.isEmpty()) {
                skipped.add("libibverbs finds no device: /dev/infiniband or the driver's provider library is missing");
            }
            for (Device.Listed device : devices) {
                visit(verbs, device);
            }
        } catch (VerbsFailure e) {
            skipped.add(e.getMessage());
        }
    }

    public List<Port> usable() {
        return usable;
    }

    public List<String> skipped() {
        return skipped;
    }

    private void visit(Verbs verbs, Device.Listed listed) {
        String rejection = choice.rejects(listed.name());
        if (rejection == null && listed.transport() != Codes.TRANSPORT_IB) {
            rejection = listed.transport() == Codes.TRANSPORT_IWARP
                    ? "it is an iWARP device, which connects only through rdma_cm"
                    : "it has no reliable connections (EFA and usNIC have none)";
        }
        if (rejection != null) {
            skip(listed.name(), rejection);
            return;
        }
        try {
            Device device = Device.open(verbs, listed.name());
            try {
                visitPorts(device, device.limits());
            } finally {
                device.close();
            }
        } catch (VerbsFailure e) {
            skip(listed.name(), e.getMessage());
        }
    }

    private void visitPorts(Device device, Device.Limits limits) {
        for (int number = 1; number <= limits.ports(); number++) {
            try {
                insert(examine(device, limits, number));
            } catch (Unavailable | VerbsFailure e) {
                skip(device.name() + ":" + number, String.valueOf(e.getMessage()));
            }
        }
    }

    private void skip(String name, String reason) {
        skipped.add(name + " is skipped: " + reason);
    }

    private void insert(Port port) {
        int at = 0;
        while (at < usable.size() && merit(usable.get(at)) >= merit(port)) {
            at++;
        }
        usable.add(at, port);
    }

    private static int merit(Port port) {
        return 2 * port.address().gigabits() + (port.address().isInfiniBand() ? 1 : 0);
    }

    private Port examine(Device device, Device.Limits limits, int number) throws Unavailable, VerbsFailure {
        String rejection = choice.rejects(device.name(), number);
        if (rejection != null) {
            throw new Unavailable(rejection);
        }
        Device.PortState state = device.port(number);
        if (!state.active()) {
            throw new Unavailable(
                    state.ethernet()
                            ? "its link is down"
                            : "it is not active: its link is down, or no subnet manager runs");
        }
        int reads = Math.min(choice.reads(), Math.min(limits.readsServed(), limits.readsStarted()));
        PortAddress address = new PortAddress(
                device.name(),
                number,
                state.lid(),
                state.needsGlobalRoute(),
                state.mtu(),
                state.gigabits(),
                reads,
                gids(device, number, state));
        return new Port(address, limits, state.messageBytes(), pkeyIndex(device, number, state));
    }

    private List<Gid> gids(Device device, int port, Device.PortState state) throws Unavailable, VerbsFailure {
        int given = choice.gidIndex();
        if (given >= state.gids()) {
            throw new Unavailable("btl_openib_gid_index is " + given + ", but it has " + state.gids() + " GIDs");
        }
        int first = Math.max(given, 0);
        int end = given >= 0 || !state.ethernet() ? first + 1 : Math.min(state.gids(), MOST_GIDS);
        Map<Gid.Kind, Gid> best = new TreeMap<>();
        int empty = 0;
        for (int index = first; index < end && (best.isEmpty() || empty < MOST_EMPTY_GIDS); index++) {
            byte[] bytes = device.gid(port, index);
            // An empty entry of an InfiniBand table still has the subnet's prefix.
            if (ByteBuffer.wrap(bytes).getLong(8) == 0) {
                empty++;
                continue;
            }
            empty = 0;
            Gid gid = state.ethernet()
                    ? Gid.ofRoce(index, bytes, device.verbs().isRoceV2(device.name(), port, index))
                    : new Gid(Gid.Kind.INFINIBAND, index, bytes);
            best.putIfAbsent(gid.kind(), gid);
        }
        if (best.isEmpty()) {
            throw new Unavailable(
                    given >= 0
                            ? "btl_openib_gid_index is " + given + ", but that entry is empty"
                            : "it has no GID; give its network interface an address");
        }
        return new ArrayList<>(best.values());
    }

    private int pkeyIndex(Device device, int port, Device.PortState state) throws Unavailable, VerbsFailure {
        if (choice.pkey() == 0) {
            return 0;
        }
        for (int index = 0; index < state.pkeys(); index++) {
            if (((device.pkey(port, index) ^ choice.pkey()) & PARTITION_BITS) == 0) {
                return index;
            }
        }
        throw new Unavailable(
                "btl_openib_pkey is 0x" + Integer.toHexString(choice.pkey()) + ", but it is not in that partition");
    }
}
