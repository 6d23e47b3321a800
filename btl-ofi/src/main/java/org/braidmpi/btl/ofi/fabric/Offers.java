package org.braidmpi.btl.ofi.fabric;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Arena;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.NativeMemory;
import org.jspecify.annotations.Nullable;

/** What the library offers for reliable datagrams: first with RMA, and then with messages alone. */
public final class Offers implements AutoCloseable {
    private final Libfabric library;
    private final List<Long> lists = new ArrayList<>();
    private final List<Offer> all = new ArrayList<>();

    /** Chooses among the offers, or says why none will do. */
    public interface Choice {
        @Nullable
        Offer among(List<Offer> offers) throws Unavailable;
    }

    Offers(Libfabric library) {
        this.library = library;
    }

    /** Null if the choice has taken none. */
    @Nullable
    Offer choose(Choice choice, boolean wantsRma) throws NativeFailure, Unavailable {
        Offer chosen = wantsRma ? choice.among(ask(Fi.MSG | Fi.RMA)) : null;
        return chosen != null ? chosen : choice.among(ask(Fi.MSG));
    }

    /** The providers that have been seen. */
    List<String> providers() {
        return all.stream().map(Offer::provider).distinct().toList();
    }

    private List<Offer> ask(long capabilities) throws NativeFailure {
        long hints = library.call("fi_dupinfo", 0);
        if (hints == 0) {
            throw new NativeFailure("fi_allocinfo()", NativeFailure.ENOMEM);
        }
        lists.add(hints);
        // No order of messages is asked for: opx has none to offer, and completions ignore it anyway.
        NativeMemory.putLong(hints + Fi.INFO_CAPS, capabilities);
        NativeMemory.putLong(hints + Fi.INFO_MODE, Fi.CONTEXT | Fi.CONTEXT2);
        NativeMemory.putInt(NativeMemory.getLong(hints + Fi.INFO_EP_ATTR) + Fi.EP_TYPE, Fi.EP_RDM);
        long domain = NativeMemory.getLong(hints + Fi.INFO_DOMAIN_ATTR);
        NativeMemory.putInt(domain + Fi.DOMAIN_THREADING, Fi.THREAD_DOMAIN);
        NativeMemory.putInt(domain + Fi.DOMAIN_DATA_PROGRESS, Fi.PROGRESS_MANUAL);
        NativeMemory.putInt(domain + Fi.DOMAIN_RESOURCE_MGMT, Fi.RM_ENABLED);
        NativeMemory.putInt(domain + Fi.DOMAIN_AV_TYPE, Fi.AV_TABLE);
        NativeMemory.putInt(
                domain + Fi.DOMAIN_MR_MODE,
                Fi.MR_LOCAL | Fi.MR_VIRT_ADDR | Fi.MR_ALLOCATED | Fi.MR_PROV_KEY | Fi.MR_ENDPOINT);
        List<Offer> offers = new ArrayList<>();
        try (Arena arena = new Arena()) {
            long list = arena.words(0);
            int result = (int) library.call("fi_getinfo", library.versionToAskFor(), 0, 0, 0, hints, list);
            if (result == 0) {
                lists.add(NativeMemory.getLong(list));
            } else if (result != -Fi.ENODATA) {
                throw library.failure("fi_getinfo(FI_EP_RDM, caps=0x" + Long.toHexString(capabilities) + ")", result);
            }
            for (long info = NativeMemory.getLong(list); info != 0; info = NativeMemory.getLong(info + Fi.INFO_NEXT)) {
                offers.add(Offer.of(info));
            }
        }
        all.addAll(offers);
        return offers;
    }

    @Override
    public void close() {
        lists.forEach(list -> library.call("fi_freeinfo", list));
    }
}
