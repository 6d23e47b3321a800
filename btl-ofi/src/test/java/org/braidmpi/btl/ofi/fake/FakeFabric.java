package org.braidmpi.btl.ofi.fake;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Arena;
import org.braidmpi.base.ffi.Functions;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.ofi.FabricProvider;
import org.braidmpi.btl.ofi.fabric.Fi;
import org.braidmpi.btl.ofi.fabric.Libfabric;
import org.braidmpi.btl.ofi.fabric.Method;

/**
 * A pretend libfabric and its network, behind the same structs and function tables as the real one. Whatever would
 * corrupt memory or crash there is noted as a violation. This object's monitor guards all state.
 */
public final class FakeFabric implements Functions {
    private static final List<String> EXPORTED =
            List.of("fi_version", "fi_getinfo", "fi_dupinfo", "fi_freeinfo", "fi_fabric", "fi_strerror");
    private static final int FIRST_METHOD = 100;

    /** Whether the provider says that it has RMA, and whether its endpoints have a table for it. */
    public volatile boolean offersRma = true;

    public volatile boolean hasRmaTable = true;

    /** While it is set, nothing that is posted moves, and no error says so. */
    public volatile boolean cut;

    public volatile boolean cutsAtNextTransfer;

    final Profile profile;
    final Random random;
    final Map<Long, Fid> objects = new ConcurrentHashMap<>();

    private final Map<Long, Arena> infos = new HashMap<>();
    private final Map<String, int[]> faults = new HashMap<>();
    private final Map<String, Integer> calls = new HashMap<>();
    private final List<String> violations = Collections.synchronizedList(new ArrayList<>());
    private final long errorText;

    public FakeFabric(Profile profile, long seed) throws Unavailable {
        Libc.require();
        this.profile = profile;
        random = new Random(seed);
        errorText = new Arena().copyOf("an injected fault");
    }

    public BtlProvider provider() {
        return new FabricProvider(new Libfabric(this), List.of(profile.provider));
    }

    /** After so many more calls, the function, such as "fi_bind", fails for ever with this error. */
    public synchronized void fail(String function, int successes, int error) {
        faults.put(function, new int[] {calls(function) + successes, error});
    }

    public synchronized int calls(String function) {
        return calls.getOrDefault(function, 0);
    }

    /** To every endpoint, as any process on the fabric can. */
    public synchronized void sendAsStranger(byte[] message) {
        all(FakeEndpoint.class).forEach(endpoint -> endpoint.arrived.add(message));
    }

    /** No rule was broken, and all that was taken has been released. */
    public synchronized void assertReleased() {
        assertEquals(List.of(), violations.stream().distinct().toList(), "violations");
        assertEquals(List.of(), objects.values().stream().map(fid -> fid.kind).toList(), "left open");
        assertEquals(0, infos.size(), "lists of fi_info left");
    }

    boolean require(boolean holds, String rule) {
        if (!holds) {
            violations.add(rule);
        }
        return holds;
    }

    <T> Stream<T> all(Class<T> kind) {
        return objects.values().stream().filter(kind::isInstance).map(kind::cast);
    }

    static long addressOf(Method method) {
        return FIRST_METHOD + method.ordinal();
    }

    @Override
    public long find(String name) {
        return EXPORTED.indexOf(name) + 1;
    }

    @Override
    public long call(long function, long a, long b, long c, long d, long e, long f) {
        if (function < FIRST_METHOD) {
            return exported(EXPORTED.get((int) function - 1), a, b, e, f);
        }
        Method method = Method.values()[(int) function - FIRST_METHOD];
        Fid fid = objects.get(a);
        if (!require(fid != null, method + " on an object that is closed")) {
            return -NativeFailure.EINVAL;
        }
        require(fid.root().callers.incrementAndGet() == 1, "two threads in one domain");
        try {
            synchronized (this) {
                int error = injected(method.toString());
                // The upper half of a C int is undefined.
                return (error != 0 ? -error : invoke(method, fid, b, c, d, e, f)) & 0xffff_ffffL | 0x7eadL << 32;
            }
        } finally {
            fid.root().callers.decrementAndGet();
        }
    }

    private int injected(String function) {
        int[] fault = faults.get(function);
        return calls.merge(function, 1, Integer::sum) > (fault == null ? Integer.MAX_VALUE : fault[0]) ? fault[1] : 0;
    }

    private synchronized long exported(String name, long a, long b, long hints, long list) {
        int error = injected(name);
        if (error != 0) {
            return -error;
        }
        return switch (name) {
            case "fi_version" -> 2 << 16 | 3;
            case "fi_strerror" -> errorText;
            case "fi_dupinfo" -> newInfo();
            case "fi_getinfo" -> getInfo((int) a, hints, list);
            case "fi_fabric" -> add(new Fid("fabric", null, Method.DOMAIN), b);
            default -> {
                infos.remove(a).close();
                yield 0;
            }
        };
    }

    private long newInfo() {
        Arena arena = new Arena();
        long info = arena.allocate(Fi.AMPLE_BYTES);
        for (int field = Fi.INFO_TX_ATTR; field <= Fi.INFO_FABRIC_ATTR; field += Long.BYTES) {
            NativeMemory.putLong(info + field, arena.allocate(Fi.AMPLE_BYTES));
        }
        infos.put(info, arena);
        return info;
    }

    private int getInfo(int version, long hints, long list) {
        require(version == (1 << 16 | 18), "below version 1.18, EFA leaves its RDMA off");
        long caps = NativeMemory.getLong(hints + Fi.INFO_CAPS);
        int mrMode = NativeMemory.getInt(NativeMemory.getLong(hints + Fi.INFO_DOMAIN_ATTR) + Fi.DOMAIN_MR_MODE);
        if ((profile.mode & ~NativeMemory.getLong(hints + Fi.INFO_MODE)) != 0
                || (profile.mrMode & ~mrMode) != 0
                || NativeMemory.getInt(NativeMemory.getLong(hints + Fi.INFO_EP_ATTR)) != Fi.EP_RDM
                || ((caps & Fi.RMA) != 0 && !offersRma)) {
            return -Fi.ENODATA;
        }
        // Software providers match too, and on EFA so does a fabric that will not do.
        long first = describe("udp;ofi_rxd", "net", caps);
        long second = describe(profile.provider, profile == Profile.EFA ? "efa-direct" : profile.provider, caps);
        long third = describe(profile.provider, profile.provider, caps);
        NativeMemory.putLong(first, second);
        NativeMemory.putLong(second, third);
        // They are freed as one list.
        infos.remove(second);
        infos.remove(third);
        NativeMemory.putLong(list, first);
        return 0;
    }

    private long describe(String provider, String fabricName, long caps) {
        long info = newInfo();
        Arena arena = infos.get(info);
        long fabric = NativeMemory.getLong(info + Fi.INFO_FABRIC_ATTR);
        long domain = NativeMemory.getLong(info + Fi.INFO_DOMAIN_ATTR);
        NativeMemory.putLong(info + Fi.INFO_CAPS, caps);
        NativeMemory.putLong(info + Fi.INFO_MODE, profile.mode);
        NativeMemory.putLong(fabric + Fi.FABRIC_PROV_NAME, arena.copyOf(provider));
        NativeMemory.putLong(fabric + Fi.FABRIC_NAME, arena.copyOf(fabricName));
        NativeMemory.putLong(domain + Fi.DOMAIN_NAME, arena.copyOf(fabricName + "0"));
        NativeMemory.putInt(domain + Fi.DOMAIN_MR_MODE, profile.mrMode);
        NativeMemory.putLong(domain + Fi.DOMAIN_MR_KEY_SIZE, profile.keyBytes);
        NativeMemory.putLong(NativeMemory.getLong(info + Fi.INFO_TX_ATTR) + Fi.TX_INJECT_SIZE, profile.injectBytes);
        NativeMemory.putLong(NativeMemory.getLong(info + Fi.INFO_RX_ATTR) + Fi.RX_SIZE, FakeEndpoint.QUEUE_DEPTH);
        NativeMemory.putLong(NativeMemory.getLong(info + Fi.INFO_EP_ATTR) + Fi.EP_MAX_MSG_SIZE, FakeEndpoint.LONGEST);
        return info;
    }

    private int add(Fid fid, long out) {
        objects.put(fid.address, fid);
        NativeMemory.putLong(out, fid.address);
        return 0;
    }

    private int invoke(Method method, Fid fid, long b, long c, long d, long e, long f) {
        return switch (method) {
            case CLOSE -> close(fid);
            case BIND -> fid.bound.add(objects.get(b)) ? 0 : -NativeFailure.EINVAL;
            case CONTROL -> b == Fi.ENABLE ? fid.enable() : -NativeFailure.ENOSYS;
            case DOMAIN -> {
                long fabric = NativeMemory.getLong(b + Fi.INFO_FABRIC_ATTR);
                String name = NativeMemory.getText(NativeMemory.getLong(fabric + Fi.FABRIC_NAME));
                require(name.equals(profile.provider), "the fabric " + name + " was chosen");
                yield add(
                        new Fid("domain", fid, Method.AV_OPEN, Method.CQ_OPEN, Method.ENDPOINT, Method.MR_REGATTR), c);
            }
            case AV_OPEN -> add(new Fid.Vector(fid), c);
            case CQ_OPEN ->
                NativeMemory.getInt(b + Fi.CQ_ATTR_WAIT_OBJ) != 0
                        ? -NativeFailure.ENOSYS
                        : add(new FakeQueue(this, fid, NativeMemory.getLong(b)), c);
            case ENDPOINT -> add(new FakeEndpoint(this, fid), c);
            case MR_REGATTR -> {
                FakeRegion region = FakeRegion.register(this, fid, b);
                yield region == null ? -Fi.ENOKEY : add(region, d);
            }
            case AV_INSERT -> ((Fid.Vector) fid).insert(b, d);
            case CQ_READ -> ((FakeQueue) fid).read(b, (int) c);
            case CQ_READERR -> ((FakeQueue) fid).readError(b);
            default -> ((FakeEndpoint) fid).invoke(method, b, c, d, e, f);
        };
    }

    private int close(Fid fid) {
        for (Fid other : objects.values()) {
            if (!require(
                    other.parent != fid && !other.bound.contains(fid),
                    "a " + fid.kind + " closed before its " + other.kind)) {
                return -NativeFailure.EBUSY;
            }
        }
        fid.onClose();
        objects.remove(fid.address);
        return 0;
    }
}
