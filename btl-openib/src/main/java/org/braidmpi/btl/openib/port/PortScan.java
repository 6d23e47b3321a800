package org.braidmpi.btl.openib.port;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Verbs;

/** The ports of this host: those that could carry a job, the fastest first, and why each other cannot. */
public final class PortScan {
    /** A table may have a thousand entries, filled from the start, and each look is a system call. */
    private static final int MOST_EMPTY_GIDS = 16;

    /** An address vector has one byte for the index. */
    private static final int MOST_GIDS = 256;

    static final int PARTITION_BITS = 0x7fff;

    /** Two members of a partition that both lack this bit cannot talk. */
    static final int FULL_MEMBER = 0x8000;

    /** DSCP 26 with congestion notices: the class that RoCE networks are usually made lossless for. */
    private static final int ROCE_TRAFFIC_CLASS = 106;

    /** A host in a container network can have an address for each container. */
    private static final int MOST_OFFERED_GIDS = 16;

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
        } catch (NativeFailure e) {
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
        } catch (NativeFailure e) {
            skip(listed.name(), e.getMessage());
        }
    }

    private void visitPorts(Device device, Device.Limits limits) {
        for (int number = 1; number <= limits.ports(); number++) {
            try {
                insert(examine(device, limits, number));
            } catch (Unavailable | NativeFailure e) {
                skip(device.name() + ":" + number, String.valueOf(e.getMessage()));
            }
        }
    }

    private void skip(String name, String reason) {
        skipped.add(name + " is skipped: " + reason);
    }

    private void insert(Port port) {
        int at = 0;
        while (at < usable.size() && usable.get(at).merit() >= port.merit()) {
            at++;
        }
        usable.add(at, port);
    }

    private Port examine(Device device, Device.Limits limits, int number) throws Unavailable, NativeFailure {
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
        List<Integer> pkeys = pkeys(device, number, state);
        PortAddress address = new PortAddress(
                device.name(),
                number,
                state.lid(),
                state.needsGlobalRoute(),
                Math.min(state.mtu(), choice.mtu()),
                state.gigabits(),
                reads,
                pkeys,
                gids(device, number, state));
        int pkeyIndex = pkeyIndex(pkeys);
        int trafficClass = state.ethernet() ? device.verbs().trafficClass(device.name(), number) : 0;
        return new Port(
                address,
                limits,
                state.messageBytes(),
                pkeyIndex,
                device.pkey(number, pkeyIndex),
                trafficClass < 0 ? ROCE_TRAFFIC_CLASS : trafficClass);
    }

    private List<Gid> gids(Device device, int port, Device.PortState state) throws Unavailable, NativeFailure {
        int given = choice.gidIndex();
        if (given >= state.gids()) {
            throw new Unavailable("btl_openib_gid_index is " + given + ", but it has " + state.gids() + " GIDs");
        }
        int first = Math.max(given, 0);
        int end = given >= 0 || !state.ethernet() ? first + 1 : Math.min(state.gids(), MOST_GIDS);
        List<Gid> best = new ArrayList<>();
        int empty = 0;
        for (int index = first; index < end && (best.isEmpty() || empty < MOST_EMPTY_GIDS); index++) {
            byte[] bytes = device.gid(port, index);
            // An empty entry of an InfiniBand table still has the subnet's prefix.
            if (ByteBuffer.wrap(bytes).getLong(8) == 0) {
                empty++;
                continue;
            }
            empty = 0;
            InetAddress address = Gid.asAddress(bytes);
            Verbs verbs = device.verbs();
            Gid gid = state.ethernet()
                    ? Gid.ofRoce(index, bytes, verbs.isRoceV2(device.name(), port, index), verbs.prefixLength(address))
                    : new Gid(Gid.Kind.INFINIBAND, index, bytes, Long.SIZE);
            if ((!state.ethernet() || choice.allows(address)) && best.stream().noneMatch(gid::sharesSubnet)) {
                best.add(gid);
            }
        }
        if (best.isEmpty() && !choice.subnets().isEmpty()) {
            throw new Unavailable("it has no address in the subnets of btl_openib_ipaddr_include");
        } else if (best.isEmpty()) {
            throw new Unavailable(
                    given >= 0
                            ? "btl_openib_gid_index is " + given + ", but that entry is empty"
                            : "it has no GID; give its network interface an address");
        }
        best.sort(Comparator.comparing(Gid::kind));
        return best.subList(0, Math.min(best.size(), MOST_OFFERED_GIDS));
    }

    private List<Integer> pkeys(Device device, int port, Device.PortState state) throws NativeFailure {
        List<Integer> pkeys = new ArrayList<>();
        for (int index = 0; index < state.pkeys(); index++) {
            int pkey = device.pkey(port, index);
            int partition = pkey & PARTITION_BITS;
            if (choice.pkey() == 0 ? partition != 0 : partition == (choice.pkey() & PARTITION_BITS)) {
                pkeys.addAll(Collections.nCopies(index - pkeys.size(), 0));
                pkeys.add(pkey);
            }
        }
        return pkeys;
    }

    /** The first entry with full membership, or else the first with any. A pair of ports may settle on another. */
    private int pkeyIndex(List<Integer> pkeys) throws Unavailable {
        int limited = -1;
        for (int index = 0; index < pkeys.size(); index++) {
            if ((pkeys.get(index) & FULL_MEMBER) != 0) {
                return index;
            }
            limited = pkeys.get(index) != 0 && limited < 0 ? index : limited;
        }
        if (limited >= 0 || choice.pkey() == 0) {
            return Math.max(limited, 0);
        }
        throw new Unavailable(
                "btl_openib_pkey is 0x" + Integer.toHexString(choice.pkey()) + ", but it is not in that partition");
    }
}
