package org.braidmpi.collectives;

import java.util.Objects;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.route.Route;
import org.braidmpi.collectives.shm.SharedCollectiveSegment;

/** Waits on a shared segment as for a message: the transports are polled meanwhile, and the rank sleeps in the end. */
final class SharedSegmentWait implements SharedCollectiveSegment.Waiting, Condition {
    private final CollectiveState scope;
    private final Progress progress;
    private final Route[] routes;

    SharedSegmentWait(CollectiveState scope, Progress progress, Route[] routes) {
        this.scope = scope;
        this.progress = progress;
        this.routes = routes;
    }

    @Override
    public boolean maySpin() {
        return !progress.isYielding() && !progress.lock().isShared();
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
    public boolean isDone() {
        return sharedSegment().hasNews();
    }

    @Override
    public void tellNeeds(Needs needs) {
        int[] peers = {scope.peer(sharedSegment().awaitedRank())};
        needs.collective(scope.context(), scope.nextNumber() - 1, scope.latestTag(), peers);
    }

    private SharedCollectiveSegment sharedSegment() {
        return Objects.requireNonNull(scope.shared).sharedSegment();
    }
}
