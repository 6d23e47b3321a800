package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.BootstrapSettings;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.rte.control.SocketControlPlane;
import org.jspecify.annotations.Nullable;

/** The transports of one rank, from opening to closing, and the way in and out of them. */
public final class Bml implements AutoCloseable {
    private final Bootstrap bootstrap;
    private final Settings settings;
    private final Peers peers;
    private final Progress progress;
    private final SegmentPool segments;
    private final BlockPool blocks = new BlockPool();
    private final SelfBtl self = new SelfBtl(this);
    private final ConnectedPeers connectedPeers = new ConnectedPeers(this);
    private final ExitedRanks exits = new ExitedRanks(this);
    private final DeathWatch watch;
    private final Deaths deaths;
    private final List<OpenBtl> transports = new ArrayList<>();
    private final @Nullable FragmentHandler[] receivers = new FragmentHandler[Protocol.COUNT];
    private @Nullable ControlPlane control;
    private @Nullable Router router;
    private @Nullable Meeting meeting;
    private @Nullable Route[] routes;
    private long[] received;
    private volatile boolean peersMayLeave;
    private boolean closed;

    private Bml(Bootstrap bootstrap, Settings settings) {
        this.bootstrap = bootstrap;
        this.settings = settings;
        peers = new Peers(bootstrap);
        segments = new SegmentPool(settings, peers.self());
        routes = new Route[peers.count()];
        received = new long[peers.count()];
        receivers[Protocol.CONNECTED_PEERS] = connectedPeers;
        watch = new DeathWatch(this, bootstrap);
        deaths = new Deaths(this, bootstrap);
        progress = new Progress(settings, peers.layout());
    }

    /** The transports on the class path. */
    public static List<BtlProvider> providers() {
        List<BtlProvider> providers = new ArrayList<>();
        for (BtlProvider provider : ServiceLoader.load(BtlProvider.class, Bml.class.getClassLoader())) {
            providers.add(provider);
        }
        return providers;
    }

    public static Bml open(Bootstrap bootstrap, Settings settings) {
        return open(bootstrap, settings, providers());
    }

    /** Begins the bootstrap and opens the transports. Every rank of the job must call it. */
    public static Bml open(Bootstrap bootstrap, Settings settings, List<BtlProvider> providers) {
        bootstrap.begin();
        Bml bml = new Bml(bootstrap, settings);
        try {
            bml.start(providers);
            return bml;
        } catch (RuntimeException | Error e) {
            bml.close();
            throw e;
        }
    }

    private void start(List<BtlProvider> providers) {
        BtlSelection selection = new BtlSelection(settings, providers);
        bootstrap.onAbort(new AbortListener());

        if (peers.layout().localRanks()[0] == peers.self()) {
            SegmentFiles.sweep(settings);
        }
        control = SocketControlPlane.open(bootstrap, peers, settings);
        exits.listenTo(bootstrap);
        deaths.start(exits.expectsNews());
        BtlAddresses published = openTransports(providers, selection);
        Router chooser = new Router(this, bootstrap, transports, published);
        router = chooser;
        control().listen(ControlPlane.Service.ROUTING, chooser);
        control().listen(ControlPlane.Service.WATCH, watch);
        if (bootstrap.barrierExpires()) {
            meeting = new Meeting(control(), peers.layout(), reason -> progress.fail(new JobFailed(reason)));
            control().listen(ControlPlane.Service.MEETING, meeting);
        }
        new JobBarrier(progress).passStill(bootstrap);
        watch.start();
        if (transports.isEmpty() && selection.isDemand()) {
            failWithoutTransport(published);
        }
        chooser.meetNeighbours(bootstrap);
        new JobBarrier(progress).passStill(bootstrap);
        List<Btl> polled = new ArrayList<>(List.of(self));
        for (OpenBtl transport : transports) {
            transport.btl().attach();
            polled.add(transport.btl());
        }
        progress.setBtls(polled);
        bootstrap.ready(settings.get(BootstrapSettings.FINALIZE_IS_OPTIONAL));
    }

    private BtlAddresses openTransports(List<BtlProvider> providers, BtlSelection selection) {
        BtlAddresses published = new BtlAddresses();
        for (BtlProvider provider : providers) {
            OpenBtl transport = new OpenBtl(this, provider.name());
            try {
                if (!selection.allows(provider.name())) {
                    warnIfLeftOutByASite(provider);
                    throw new Unavailable("the setting btl leaves it out");
                }
                transport.open(provider);
                transports.add(transport);
                published.offer(provider.name(), transport.btl().address());
            } catch (Unavailable e) {
                published.refuse(provider.name(), atThisRank(e.reason()));
            }
        }
        Collections.sort(transports);
        return published;
    }

    private void warnIfLeftOutByASite(BtlProvider provider) {
        if (peers.self() == 0 && !peers.layout().oneHost() && settings.isBtlInherited() && provider.hostHasCard()) {
            peers.warn("this host has a card for " + provider.name() + ", but Open MPI's setting btl is \""
                    + settings.get(BmlSettings.BTL)
                    + "\", which leaves it out. If that is meant for Open MPI alone, set"
                    + " BRAID_MCA_btl to nothing");
        }
    }

    private void failWithoutTransport(BtlAddresses published) {
        if (peers.count() > 1) {
            route(peers.self() == 0 ? 1 : 0);
        }
        throw new JobFailed("none of the transports in the setting btl is usable: " + published.reasons());
    }

    /** The route to a peer, chosen on first use. Throws {@link JobFailed} if nothing reaches it. */
    public Route route(int peer) {
        Route route = peer < routes.length ? routes[peer] : null;
        return route != null ? route : addRoute(peer);
    }

    private Route addRoute(int peer) {
        Route route = peer == peers.self()
                ? new Route(peer, progress.backlog(), new Route.Links(SelfBtl.NAME, self.traits(), List.of(self)))
                : router().route(peer);
        if (peer >= routes.length) {
            routes = Arrays.copyOf(routes, peers.count());
        }
        routes[peer] = route;
        return route;
    }

    /** Sets who takes the fragments of a {@link Protocol}. Do it before the first progress. */
    public void register(int protocol, FragmentHandler receiver) {
        receivers[protocol] = receiver;
    }

    /** Counts a fragment that has arrived, and returns who takes it. */
    FragmentHandler accept(int peer, int kind) {
        FragmentHandler receiver = receivers[Protocol.of(kind)];
        if (receiver == null) {
            throw brokenProtocol(peer, "a fragment of the unknown kind " + kind);
        }
        if (peer >= received.length) {
            received = Arrays.copyOf(received, peers.count());
        }
        received[peer]++;
        return receiver;
    }

    @Nullable
    PartSink partsFor(int kind) {
        FragmentHandler receiver = receivers[Protocol.of(kind)];
        return receiver == null ? null : receiver.parts();
    }

    /** Held against the peer's {@link #fragmentsReceived}, this shows whether anything is on its way. */
    public long fragmentsSent(int peer) {
        Route route = peer < routes.length ? routes[peer] : null;
        return route == null ? 0 : route.fragments();
    }

    /** From any thread, for reports: the transport to a peer, or null if no route has been chosen. */
    public @Nullable String transportTo(int peer) {
        @Nullable Route[] known = routes;
        Route route = peer < known.length ? known[peer] : null;
        return route == null ? null : route.describe();
    }

    /** For each transport that the pair does not use, why not. */
    public Map<String, String> reasonsAgainst(int peer) {
        return router().reasonsAgainst(peer);
    }

    public long fragmentsReceived(int peer) {
        return peer < received.length ? received[peer] : 0;
    }

    /** Fails the job, and returns the error to throw, when a peer sends what no sound peer would. */
    public JobFailed brokenProtocol(int peer, String what) {
        JobFailed failure = new JobFailed(peers.describe(peer) + " sent " + what);
        progress.fail(failure);
        return failure;
    }

    boolean peersMayLeave() {
        return peersMayLeave;
    }

    void peerFailed(int peer, String btl, String reason) {
        peerLost(peer, "lost " + peers.describe(peer) + " over " + btl + ": " + reason);
    }

    /** Nothing joins this rank to the peer any more. */
    void peerLost(int peer, String message) {
        if (deaths.areTolerated()) {
            if (!peersMayLeave) {
                deaths.suspect(peer, message);
            }
            return;
        }
        if (!peersMayLeave && !(peers.isOfOtherJob(peer) ? connectedPeers.onLost(peer) : exits.explainsFailure(peer))) {
            // A launcher that tells of exits has just had its time to name a deeper cause.
            boolean symptom = peers.isOfOtherJob(peer) || !exits.expectsNews();
            progress.fail(new JobFailed(message, symptom));
        }
    }

    void tellOfLoss(int peer, MpiError cause, boolean died) {
        for (FragmentHandler receiver : receivers) {
            if (receiver != null) {
                receiver.onGone(peer, cause, died);
            }
        }
    }

    /** Drops all that is kept about a connected peer, but a few words in tables. */
    void forget(int peer) {
        if (peer < routes.length) {
            routes[peer] = null;
        }
        router().forget(peer);
        for (OpenBtl transport : transports) {
            transport.btl().forget(peer);
        }
        for (FragmentHandler receiver : receivers) {
            if (receiver != null) {
                receiver.forget(peer);
            }
        }
        control().forget(peer);
        peers.forget(peer);
    }

    boolean mayDeliver(int peer) {
        for (OpenBtl transport : transports) {
            if (transport.btl().mayDeliver(peer)) {
                return true;
            }
        }
        return false;
    }

    /**
     * The orderly end, which every rank must call: agree that all have finished, drain, and agree that all have
     * drained. Only then is it safe to {@link #close}.
     */
    public void finish() {
        progress.stopHelper();
        // No deadline here: another rank may compute for as long as it likes, and may need this one's progress.
        if (meeting != null) {
            JobBarrier met = new JobBarrier(progress);
            meeting.enter(met);
            progress.await(met, Progress.FOREVER);
        }
        new JobBarrier(progress).pass(bootstrap, Progress.FOREVER);
        router().endRepairs();
        if (settings.get(BmlSettings.REPORT)) {
            for (String line : router().report()) {
                Warnings.print(line);
            }
        }
        long limit = TimeUnit.SECONDS.toNanos(settings.get(BootstrapSettings.FINALIZE_TIMEOUT));
        if (!progress.await(new Drained(), limit)) {
            peers.warn("the transports did not drain within " + BootstrapSettings.FINALIZE_TIMEOUT.name()
                    + "; closing them anyway");
        }
        peersMayLeave = true;
        if (!new JobBarrier(progress).pass(bootstrap, deaths.areTolerated() ? Progress.FOREVER : 2 * limit)) {
            throw new JobFailed(
                    "another rank did not finish closing within twice " + BootstrapSettings.FINALIZE_TIMEOUT.name());
        }
        // The barrier may have overtaken the last fragments, which the checks of Finalize should see.
        int events = 1;
        while (events > 0) {
            events = progress.poll();
        }
    }

    /** Releases everything. Without {@link #finish} first, peers see this rank as dead. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        boolean finished = peersMayLeave;
        closed = true;
        peersMayLeave = true;
        progress.stopHelper();
        progress.setBtls(List.of());
        if (router != null) {
            router.close();
        }
        progress.fail(new JobFailed("the rank has been finalized"));
        for (OpenBtl transport : transports) {
            try {
                transport.btl().close();
            } catch (RuntimeException e) {
                peers.warn("closing " + transport.name() + " failed: " + e);
            }
        }
        if (control != null && finished) {
            control.close();
        } else if (control != null) {
            control.drop();
        }
        segments.close();
        progress.sleeper().close();
    }

    public Settings settings() {
        return settings;
    }

    public Peers peers() {
        return peers;
    }

    public ConnectedPeers connectedPeers() {
        return connectedPeers;
    }

    public Deaths deaths() {
        return deaths;
    }

    public DeathWatch deathWatch() {
        return watch;
    }

    public ExitedRanks exits() {
        return exits;
    }

    public Progress progress() {
        return progress;
    }

    public SegmentPool segments() {
        return segments;
    }

    /** The rank's scratch memory, for use inside the rank's lock. */
    public BlockPool blocks() {
        return blocks;
    }

    public ControlPlane control() {
        return Objects.requireNonNull(control);
    }

    String atThisRank(String reason) {
        return reason + " (at rank " + peers.self() + ")";
    }

    Router router() {
        return Objects.requireNonNull(router);
    }

    /** The queues must empty before the transports are told that nothing more will be sent. */
    private final class Drained implements Condition {
        private boolean queuesEmptied;

        @Override
        public boolean isDone() {
            queuesEmptied |= progress.backlog().isEmpty();
            boolean drained = queuesEmptied;
            for (OpenBtl transport : transports) {
                drained &= queuesEmptied && transport.btl().drain();
            }
            return drained;
        }
    }

    private final class AbortListener implements Consumer<String> {
        @Override
        public void accept(String message) {
            progress.fail(new JobFailed(message));
            segments.close();
            SegmentFiles.sweep(settings);
        }
    }
}
