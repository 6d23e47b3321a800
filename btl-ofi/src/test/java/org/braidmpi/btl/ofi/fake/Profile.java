package org.braidmpi.btl.ofi.fake;

import org.braidmpi.btl.ofi.fabric.Fi;

/** What a provider of real hardware demands, by its manual. */
public enum Profile {
    EFA("efa", Fi.CONTEXT2, Fi.MR_LOCAL | Fi.MR_VIRT_ADDR | Fi.MR_ALLOCATED | Fi.MR_PROV_KEY, 8, 0),
    CXI("cxi", 0, Fi.MR_ENDPOINT | Fi.MR_ALLOCATED | Fi.MR_PROV_KEY, 8, 192),
    CXI_WITH_OWN_KEYS("cxi", 0, Fi.MR_ENDPOINT | Fi.MR_ALLOCATED, 4, 192),
    OPX("opx", Fi.CONTEXT2 | Fi.CONTEXT, 0, 2, 16);

    final String provider;
    final long mode;
    final int mrMode;
    final int keyBytes;
    final int injectBytes;

    Profile(String provider, long mode, int mrMode, int keyBytes, int injectBytes) {
        this.provider = provider;
        this.mode = mode;
        this.mrMode = mrMode;
        this.keyBytes = keyBytes;
        this.injectBytes = injectBytes;
    }

    boolean needs(int mrBit) {
        return (mrMode & mrBit) != 0;
    }
}
