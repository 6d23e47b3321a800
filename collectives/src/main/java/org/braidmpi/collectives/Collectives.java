package org.braidmpi.collectives;

import java.util.ArrayDeque;
import org.braidmpi.bml.Poller;
import org.braidmpi.collectives.algorithm.Table;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.collectives.call.HostMap;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Workspace;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.reduce.Reducer;
import org.braidmpi.pml.Pml;

/** The collectives of one rank. Use it inside the rank's gate. */
public final class Collectives {
    /** More idle collectives than this go to the collector. */
    private static final int MOST_IDLE = 1024;

    private final Pml pml;
    private final Table table;
    private final Workspace workspace;
    private final ArrayDeque<Collective> idle = new ArrayDeque<>();
    private final ArrayDeque<Collective> ready = new ArrayDeque<>();
    private final Poller driver = new Driver();
    private boolean driving;

    public Collectives(Pml pml) {
        this.pml = pml;
        this.table = new Table(pml.bml().settings());
        this.workspace = new Workspace(pml.bml().blocks(), new Reducer());
    }

    public Reducer reducer() {
        return workspace.reducer();
    }

    /**
     * The state for a communicator. It talks to nobody.
     *
     * @param context one that nothing else uses
     * @param remoteSize 0 unless it is an intercommunicator
     */
    public Scope open(long context, int rank, int size, int remoteSize, Scope.Members members) {
        Peers peers = pml.bml().peers();
        int[] nodes = new int[size];
        boolean oneHost = true;
        for (int member = 0; member < size; member++) {
            nodes[member] = peers.node(members.peer(member));
            oneHost &= nodes[member] == nodes[0];
        }
        return new Scope(context, members, new Teams(rank, size, remoteSize, oneHost ? null : new HostMap(nodes)));
    }

    /** The communicator has been freed. Collectives in flight on it go on. */
    public void close(Scope scope) {}

    /** Begins a call. Fill in its {@link Collective#call() arguments} and {@link #run} it, or just drop it. */
    public Collective prepare(Scope scope, CollectiveKind kind) {
        Collective collective = idle.pollLast();
        if (collective == null) {
            collective = new Collective(this, pml, workspace, scope);
        }
        collective.prepare(scope, kind);
        return collective;
    }

    /** Runs a blocking call, starts a nonblocking one, or plans a persistent one. Only the last two leave a request. */
    public Collective run(Collective collective, CallForm form) {
        Call call = collective.call();
        long tag = collective.scope().admit(call, form);
        if (form != CallForm.PERSISTENT) {
            call.separateBuffers();
        }
        collective.plan(table, form, tag);
        if (form == CallForm.NONBLOCKING) {
            collective.start();
        } else if (form == CallForm.BLOCKING) {
            RuntimeException failure = collective.runToEnd();
            collective.release();
            if (failure != null) {
                throw failure;
            }
        }
        return collective;
    }

    /** This rank cannot make a call that the others may complete without it. Keeps it in step with them. */
    public void skip(Collective collective, CallForm form) {
        collective.scope().admit(collective.call(), form);
    }

    void takeBack(Collective collective) {
        if (idle.size() < MOST_IDLE) {
            idle.addLast(collective);
        }
    }

    void queue(Collective collective) {
        ready.addLast(collective);
        if (!driving) {
            driving = true;
            pml.bml().progress().add(driver);
        }
    }

    /** Moves on the nonblocking collectives whose round has ended. Those that wait cost nothing. */
    private final class Driver implements Poller {
        @Override
        public int progress() {
            int turns = ready.size();
            for (int i = 0; i < turns; i++) {
                ready.removeFirst().advance();
            }
            if (ready.isEmpty()) {
                driving = false;
                pml.bml().progress().remove(this);
            }
            return turns;
        }
    }
}
