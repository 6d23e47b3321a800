package org.braidmpi.collectives;

import java.util.Objects;
import org.braidmpi.bml.Progress;
import org.braidmpi.bml.Route;
import org.braidmpi.collectives.shm.Board;

/** Waits on a board as for a message: the transports are polled meanwhile, and the rank sleeps in the end. */
final class BoardWait implements Board.Waiting, CollectiveWait {
    private final Scope scope;
    private final Progress progress;
    private final Route[] routes;

    BoardWait(Scope scope, Progress progress, Route[] routes) {
        this.scope = scope;
        this.progress = progress;
        this.routes = routes;
    }

    @Override
    public boolean maySpin() {
        return !progress.isYielding() && !progress.gate().isShared();
    }

    @Override
    public void await() {
        progress.await(this);
    }

    @Override
    public void wakeOthers() {
        for (Route route : routes) {
            route.nudge();
        }
    }

    @Override
    public boolean isMet() {
        return board().hasNews();
    }

    @Override
    public Scope scope() {
        return scope;
    }

    @Override
    public long number() {
        return scope.nextNumber() - 1;
    }

    @Override
    public long collectiveTag() {
        return scope.latestTag();
    }

    @Override
    public int[] awaitedPeers() {
        return new int[] {scope.peer(board().awaitedRank())};
    }

    private Board board() {
        return Objects.requireNonNull(scope.shared).board();
    }
}
