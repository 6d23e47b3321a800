package org.braidmpi.btl.ofi.fake;

import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.btl.ofi.fabric.Fi;

/** A memory region. Its descriptor is its address. */
final class FakeRegion extends Fid {
    final long start;
    final long key;

    private final FakeFabric fabric;
    private final long length;
    private final long access;

    private FakeRegion(FakeFabric fabric, Fid domain, long attributes, long key) {
        super("region", domain);
        this.fabric = fabric;
        this.key = key;
        start = NativeMemory.getLong(NativeMemory.getLong(attributes));
        length = NativeMemory.getLong(NativeMemory.getLong(attributes) + 8);
        access = NativeMemory.getLong(attributes + Fi.MR_ATTR_ACCESS);
        NativeMemory.putLong(address + Fi.MR_DESC, address);
        enabled = !fabric.profile.needs(Fi.MR_ENDPOINT);
        NativeMemory.putLong(address + Fi.MR_KEY, enabled ? key : -1);
    }

    /** Null if the key is taken. */
    static FakeRegion register(FakeFabric fabric, Fid domain, long attributes) {
        long wanted = NativeMemory.getLong(attributes + Fi.MR_ATTR_REQUESTED_KEY);
        int bits = 8 * fabric.profile.keyBytes;
        fabric.require(bits == 64 || wanted >>> bits == 0, "a key is too long");
        long key = fabric.profile.needs(Fi.MR_PROV_KEY) ? fabric.random.nextLong() : wanted;
        return find(fabric, domain, key) == null ? new FakeRegion(fabric, domain, attributes, key) : null;
    }

    static FakeRegion find(FakeFabric fabric, Fid domain, long key) {
        return fabric.all(FakeRegion.class)
                .filter(region -> region.parent == domain && region.key == key)
                .findAny()
                .orElse(null);
    }

    @Override
    int enable() {
        fabric.require(bound.size() == 1 && bound.get(0).enabled, "a region was enabled with no endpoint");
        NativeMemory.putLong(address + Fi.MR_KEY, key);
        return super.enable();
    }

    boolean allows(long from, long bytes, long right) {
        return enabled && (access & right) == right && from >= start && from + bytes <= start + length;
    }

    @Override
    void onClose() {
        fabric.require(
                !fabric.profile.needs(Fi.MR_LOCAL)
                        || fabric.all(FakeEndpoint.class).noneMatch(endpoint -> endpoint.uses(this)),
                "a region closed under posted work");
    }
}
