package org.braidmpi.runtime.dpm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.rte.control.JobPort;
import org.braidmpi.rte.control.PortChannel;
import org.braidmpi.rte.control.Sockets;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RankPart;
import org.jspecify.annotations.Nullable;

/** A rank's dealings with other jobs. Use it inside the rank's lock. */
public final class DynamicProcesses implements RankPart {
    private final Rank rank;
    private final Bml bml;
    private final Runnable wakeUp;
    private final PublishedNames names;
    private final SpawnedJobs children = new SpawnedJobs();
    private final Map<String, JobPort> ports = new HashMap<>();
    /** The groups of other jobs whose first member this rank watches, for as long as it holds any member. */
    private final List<Group> watched = new ArrayList<>();

    private final Set<Communicator> withConnectedPeers = new HashSet<>();
    private @Nullable Communicator parent;
    private @Nullable Object parentHandle;

    public DynamicProcesses(Rank rank, Bml bml) {
        this.rank = rank;
        this.bml = bml;
        wakeUp = bml.progress()::wakeUp;
        names = new PublishedNames(bml.settings(), bml.progress());
    }

    /** The end of a spawned job's Init. */
    public void joinParents() {
        Communicator parents = connect(rank.world(), bml.settings().get(DynamicSettings.PARENT_PORT), Map.of(), 0);
        parents.setName("MPI_COMM_PARENT");
        parent = parents;
    }

    /** The dialect's one object for the parents; it wraps null if the job was not spawned, or has let go of them. */
    public <T> T parent(Class<T> type, Function<@Nullable Communicator, T> wrap) {
        if (parentHandle == null) {
            parentHandle = wrap.apply(parent);
        }
        return type.cast(parentHandle);
    }

    ConnectAccept.Outcome meet(Communicator comm, int root, UnaryOperator<byte[]> exchange) {
        return new ConnectAccept(bml.connectedPeers(), comm, root, exchange).hold();
    }

    public PublishedNames names() {
        return names;
    }

    /** It listens for other machines too, unless the info key scope is host. */
    public String openPort(Map<String, String> info) {
        JobPort port = listen(!"host".equals(info.get("scope")), ErrorClass.PORT);
        ports.put(port.name(), port);
        return port.name();
    }

    private JobPort listen(boolean wide, ErrorClass errorClass) {
        try {
            return bml.control().openPort(wide, wakeUp);
        } catch (Unavailable e) {
            throw new MpiError(errorClass, "no port can be opened: " + e.reason(), e);
        }
    }

    public void closePort(@Nullable String name) {
        JobPort port = ownPort(name);
        ports.remove(port.name());
        port.close();
    }

    /** A name holds a secret, so no message repeats it. */
    private JobPort ownPort(@Nullable String name) {
        JobPort port = ports.get(require("port", name).strip());
        if (port == null) {
            throw new MpiError(ErrorClass.PORT, "port is not one that " + rank.describe() + " has open");
        }
        return port;
    }

    public Communicator accept(Communicator comm, @Nullable String name, Map<String, String> info, int root) {
        return meet(comm, root, new RootConnection(comm, ErrorClass.PORT) {
            @Override
            PortChannel open() {
                limitBy(info);
                JobPort port = ownPort(name);
                PortChannel caller = awaitCaller(port, port::isClosed);
                if (caller == null) {
                    throw new MpiError(ErrorClass.PORT, "another thread closed the port");
                }
                return caller;
            }
        });
    }

    public Communicator connect(Communicator comm, @Nullable String name, Map<String, String> info, int root) {
        return meet(comm, root, new RootConnection(comm, ErrorClass.PORT) {
            @Override
            PortChannel open() {
                limitBy(info);
                try {
                    // A name that was read from a file may end in a line break.
                    return bml.control().callPort(require("port", name).strip(), wakeUp);
                } catch (Unavailable e) {
                    throw new MpiError(ErrorClass.PORT, "port cannot be called: " + e.reason(), e);
                }
            }
        });
    }

    /** Returns when every child is in Init. Only the root asks for the programs. */
    public Communicator spawn(
            Communicator comm, Supplier<List<SpawnProgram>> programs, int root, int @Nullable [] errorCodes) {
        int[] codes = errorCodes == null ? new int[0] : errorCodes;
        try {
            Communicator inter = startChildren(comm, programs, root);
            Arrays.fill(codes, 0, Math.min(codes.length, inter.remote().size()), 0);
            return inter;
        } catch (MpiError e) {
            Arrays.fill(codes, ErrorClass.SPAWN.code());
            throw e;
        }
    }

    private Communicator startChildren(Communicator comm, Supplier<List<SpawnProgram>> programs, int root) {
        return meet(comm, root, new RootConnection(comm, ErrorClass.SPAWN) {
            @Override
            PortChannel open() {
                SpawnCommand command = new SpawnCommand(programs.get(), bml.settings());
                try (JobPort port = listen(command.mayLeaveHost(), ErrorClass.SPAWN)) {
                    Process mpirun = command.start(port.name());
                    children.add(mpirun);
                    CompletableFuture<?> woken = mpirun.onExit().thenRun(wakeUp);
                    PortChannel caller = awaitCaller(port, () -> !mpirun.isAlive());
                    woken.cancel(false);
                    if (caller == null) {
                        throw new MpiError(
                                ErrorClass.SPAWN,
                                "the children ended with status " + mpirun.exitValue()
                                        + " before they got through Init");
                    }
                    return caller;
                }
            }
        });
    }

    private Communicator meet(Communicator comm, int root, RootConnection bridge) {

        if (root < 0 || root >= comm.local().size()) {
            throw comm.noSuchRank(ErrorClass.ROOT, "root", root);
        }
        bml.connectedPeers().forgetIdle();
        ConnectAccept.Outcome met;
        try {
            met = new ConnectAccept(bml.connectedPeers(), comm, root, bridge).hold();
        } finally {
            Sockets.discard(bridge.channel());
        }
        Communicator inter = comm.child(met.context(), comm.local(), met.remote());
        if (comm.ownRank() == 0 && bml.peers().isOfOtherJob(met.remote().peer(0))) {
            bml.deathWatch().watchJobOf(met.remote().peer(0));
            watched.add(met.remote());
        }
        return inter;
    }

    /** Waits until what was sent on the communicator has been received, at every member. The caller then frees it. */
    public void disconnect(Communicator comm) {
        // After a death or a revocation there is nothing left to wait for.
        Communicators.survive(() -> settle(comm));
    }

    private void settle(Communicator comm) {
        bml.progress().await(new Condition() {
            @Override
            public boolean isDone() {
                return rank.pml().unansweredSends().stream().noneMatch(send -> send.context() == comm.context());
            }

            @Override
            public void tellNeeds(Needs needs) {
                needs.communicator(comm.context() + 1);
                needs.unknown();
            }
        });
        rank.collectives().barrier(CallForm.BLOCKING, comm);
        release(comm, true);
        // The other job may fail as soon as it returns, so no member returns until all have let go. Until then the
        // watch on the other job shows a failure.
        rank.collectives().barrier(CallForm.BLOCKING, comm);
        stopNeedlessWatches();
    }

    @Override
    public void onCreated(Communicator comm) {
        withConnectedPeers.add(comm);
        forEachConnectedPeer(comm, bml.connectedPeers()::hold);
    }

    @Override
    public void onFreed(Communicator comm) {
        release(comm, false);
        stopNeedlessWatches();
    }

    private void release(Communicator comm, boolean disconnected) {
        if (withConnectedPeers.remove(comm)) {
            forEachConnectedPeer(comm, connectedPeer -> bml.connectedPeers().release(connectedPeer, disconnected));
        }
    }

    private void forEachConnectedPeer(Communicator comm, IntConsumer action) {
        for (Group group : comm.isInter() ? List.of(comm.local(), comm.remote()) : List.of(comm.local())) {
            peersOf(group).filter(bml.peers()::isOfOtherJob).forEach(action);
        }
    }

    private static IntStream peersOf(Group group) {
        return IntStream.range(0, group.size()).map(group::peer);
    }

    private void stopNeedlessWatches() {
        for (Group remote : List.copyOf(watched)) {
            if (peersOf(remote).noneMatch(bml.connectedPeers()::isHeld)) {
                watched.remove(remote);
                if (watched.stream().noneMatch(other -> other.peer(0) == remote.peer(0))) {
                    bml.deathWatch().letGoOfJobOf(remote.peer(0));
                }
            }
        }
    }

    /** The last step of Finalize that involves other jobs. */
    @Override
    public void beforeLastBarrier() {
        names.withdrawAll();
        ports.values().forEach(JobPort::close);
        ports.clear();
        bml.connectedPeers().leave();
        watched.forEach(remote -> bml.deathWatch().letGoOfJobOf(remote.peer(0)));
        watched.clear();
    }

    @Override
    public void afterFinalize() {
        children.onFinalized();
    }

    static String require(String argument, @Nullable String value) {
        if (value == null) {
            throw new MpiError(ErrorClass.ARG, argument + " is null");
        }
        return value;
    }
}
