package org.braidmpi.btl.ofi;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.btl.ofi.fabric.Libfabric;
import org.braidmpi.btl.ofi.fabric.Nic;
import org.braidmpi.btl.ofi.fabric.Offer;
import org.jspecify.annotations.Nullable;

/** The open transport of one rank: one endpoint of the library, and a link over it to each peer. */
final class OfiBtl implements Btl {
    /** Above openib, since a host that has both has Omni-Path, whose verbs are slow. */
    private static final Traits TRAITS = new Traits(1100, 2000);

    private static final int CHECK_MILLIS = 1000;

    /** Their endpoints talk only to those with the same UUID, which is made from the job's id. */
    private static final List<String> WITHIN_A_JOB = List.of("opx", "psm2");

    private final BtlContext context;
    private final Libfabric library;
    private final Nic.Wish wish;
    private final Map<Integer, OfiEndpoint> links = new HashMap<>();
    private final Map<Integer, OfiEndpoint> trials = new HashMap<>();
    private Traffic traffic;
    private boolean watching;
    private boolean warned;
    private boolean draining;
    private boolean closed;

    OfiBtl(BtlContext context, Libfabric library, Nic.Wish wish) throws Unavailable {
        this.context = context;
        this.library = library;
        this.wish = wish;
        traffic = new Traffic(Nic.open(library, wish, 0), context);
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    /** The endpoint's name is not here, since it changes if the endpoint is opened again. */
    @Override
    public byte[] address() {
        Offer offer = traffic.nic.offer();
        return new FieldWriter()
                .text(offer.provider())
                .flag(offer.isLoopback())
                .flag(traffic.nic.hasRma())
                .toBytes();
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) throws Unavailable {
        FieldReader in = new FieldReader(address);
        Offer offer = traffic.nic.offer();
        String provider = in.text();
        if (!provider.equals(offer.provider())) {
            throw new Unavailable("the provider is " + offer.provider() + " here, but " + provider + " there");
        } else if ((in.flag() || offer.isLoopback()) && !context.peers().sameMachine(peer)) {
            throw new Unavailable(provider + " is on the loopback interface");
        } else if (WITHIN_A_JOB.contains(provider) && context.peers().isOfOtherJob(peer)) {
            throw new Unavailable(provider + " does not join two jobs");
        }
        OfiEndpoint endpoint = new OfiEndpoint(this, openTraffic(), peer, in.flag() && traffic.nic.hasRma(), null);
        links.put(peer, endpoint);
        return List.of(endpoint);
    }

    private Traffic openTraffic() throws Unavailable {
        if (closed) {
            throw new Unavailable("the transport is closed");
        } else if (traffic.isClosed()) {
            traffic = new Traffic(Nic.open(library, wish, (traffic.nic.epoch() + 1) & 0xff), context);
        }
        return traffic;
    }

    @Override
    public void release(int peer) {
        release(links.remove(peer));
        release(trials.remove(peer));
    }

    private static void release(@Nullable OfiEndpoint endpoint) {
        if (endpoint != null) {
            endpoint.release();
        }
    }

    @Override
    public void forget(int peer) {
        release(peer);
    }

    @Override
    public void probe(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        OfiEndpoint trial = startTrial(peer, listener);
        if (trial == null) {
            listener.accept(false);
        } else {
            trial.offer();
        }
    }

    private @Nullable OfiEndpoint startTrial(int peer, @Nullable Consumer<Boolean> listener) {
        release(trials.remove(peer));
        try {
            trials.put(peer, new OfiEndpoint(this, openTraffic(), peer, false, new OfiEndpoint.Trial(listener)));
            watch();
        } catch (Unavailable e) {
            warnOnce("ofi cannot start again: " + e.reason());
        }
        return trials.get(peer);
    }

    @Override
    public void onControl(int peer, byte[] address, byte[] message) {
        Greeting greeting = Greeting.decode(message);
        OfiEndpoint endpoint = links.get(peer);
        if (greeting.step() == Greeting.Step.FENCE && greeting.epoch() == traffic.nic.epoch()) {
            traffic.close(
                    "it was closed to keep out late puts of " + context.peers().describe(peer));
        } else if (greeting.step() == Greeting.Step.TRIAL) {
            // Only the leading end of a pair begins trials.
            endpoint = context.peers().precedes(peer) ? trials.get(peer) : startTrial(peer, null);
        }
        if (endpoint != null) {
            endpoint.onGreeting(greeting);
        }
    }

    /** Some link waits for its peer, so the links are checked each second until none does. */
    void watch() {
        if (!watching) {
            watching = true;
            context.control().later(CHECK_MILLIS, () -> context.post(this::checkSilence));
        }
    }

    private void checkSilence() {
        watching = false;
        // A rank that computes has not yet looked at what has come.
        traffic.progress(false);
        int limit = context.settings().get(OfiSettings.SILENCE_TIMEOUT);
        for (OfiEndpoint endpoint : traffic.endpoints()) {
            if (endpoint.checkSilence(limit)) {
                watch();
            }
        }
    }

    void onFailed(OfiEndpoint endpoint, LinkFailure how, String reason) {
        if (how == LinkFailure.NO_CONNECTION && !draining) {
            warnOnce("ofi does not reach " + context.peers().describe(endpoint.peer()) + ": " + reason);
        }
        context.linkFailed(endpoint.peer(), endpoint, how, reason);
    }

    private void warnOnce(String message) {
        if (!warned) {
            warned = true;
            context.warn(message);
        }
    }

    @Override
    public int progress() {
        return traffic.progress(false);
    }

    @Override
    public boolean prepareToSleep() {
        return traffic.prepareToSleep();
    }

    @Override
    public void awake() {
        traffic.awake();
    }

    @Override
    public boolean drain() {
        draining = true;
        boolean drained = true;
        for (OfiEndpoint endpoint : links.values()) {
            drained &= endpoint.drain();
        }
        return drained;
    }

    @Override
    public void close() {
        closed = true;
        traffic.close(null);
        links.values().forEach(OfiEndpoint::failTransfers);
    }

    BtlContext context() {
        return context;
    }

    boolean isDraining() {
        return draining;
    }

    boolean isClosed() {
        return closed;
    }
}
