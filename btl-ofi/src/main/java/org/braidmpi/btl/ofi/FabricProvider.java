package org.braidmpi.btl.ofi;

import java.util.List;
import java.util.Optional;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.SignalHandlers;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.ofi.fabric.Libfabric;
import org.braidmpi.btl.ofi.fabric.Nic;
import org.braidmpi.rte.bootstrap.JobLayout;

/** Opens the transport over a given library. */
public final class FabricProvider implements BtlProvider {
    private final Libfabric library;
    private final List<String> forCards;

    /** @param forCards the providers of this host's cards, if it has any */
    public FabricProvider(Libfabric library, List<String> forCards) {
        this.library = library;
        this.forCards = forCards;
    }

    static BtlProvider ofThisHost(Settings settings, List<String> forCards, long jobId, int ranks) throws Unavailable {
        return new FabricProvider(Libfabric.load(settings.get(OfiSettings.LIBRARY), jobId, ranks), forCards);
    }

    @Override
    public String name() {
        return OfiProvider.NAME;
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        return new OfiBtl(
                context, library, wish(context.settings(), context.peers().layout()));
    }

    private Nic.Wish wish(Settings settings, JobLayout layout) {
        OfferChoice choice = new OfferChoice(settings, forCards, layout);
        return new Nic.Wish(
                choice,
                choice.toString(),
                settings.get(OfiSettings.USE_RDMA),
                2 * (settings.get(OfiSettings.RECEIVE_BUFFERS) + settings.get(OfiSettings.SEND_BUFFERS)),
                layout.size());
    }

    /** Opens an endpoint as a rank would, so that what would stop a job shows here too. */
    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        Nic nic = Nic.open(library, wish(settings, new JobLayout(0, 0, new int[1], "", 1, 0, 1)), 0);
        Optional<NativeFailure> failure = SignalHandlers.keep(() -> Optional.ofNullable(nic.close()));
        if (failure.isPresent()) {
            throw new Unavailable(failure.get().getMessage(), failure.get());
        }
        return List.of(
                "chosen: " + nic.offer() + ", with libfabric " + library.version(),
                nic.hasRma() ? "messages and RMA" : "messages only; one-sided access is emulated");
    }
}
