package org.braidmpi.bml;

import java.util.Objects;
import java.util.function.Consumer;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.braidmpi.rte.control.ControlPlane;
import org.jspecify.annotations.Nullable;

/**
 * A barrier over the control plane, on a tree, which is passed once. Ranks may reach Finalize hours apart, so where the
 * launcher's barrier would expire, they meet here first.
 */
final class Meeting implements ControlPlane.Handler {
    private static final int CHILDREN = 8;
    private static final byte[] NOTHING = {};

    private final ControlPlane control;
    private final int rank;
    private final int firstChild;
    private final int children;
    private final Consumer<String> onFailure;
    private @Nullable String loss;
    private int arrived;
    private @Nullable Runnable released;

    Meeting(ControlPlane control, JobLayout layout, Consumer<String> onFailure) {
        this.onFailure = onFailure;
        this.control = control;
        rank = layout.rank();
        firstChild = CHILDREN * rank + 1;
        children = Math.max(0, Math.min(CHILDREN, layout.size() - firstChild));
    }

    synchronized void enter(Runnable whenAllHaveCome) {
        released = whenAllHaveCome;
        if (loss != null) {
            onFailure.accept(loss);
        }
        onArrival();
    }

    @Override
    public synchronized void onMessage(int peer, byte[] message) {
        if (peer < rank) {
            release();
        } else {
            onArrival();
        }
    }

    private void onArrival() {
        if (arrived++ < children) {
            return;
        }
        if (rank == 0) {
            release();
        } else {
            control.send((rank - 1) / CHILDREN, ControlPlane.Service.MEETING, NOTHING);
        }
    }

    private void release() {
        for (int child = firstChild; child < firstChild + children; child++) {
            control.send(child, ControlPlane.Service.MEETING, NOTHING);
        }
        Objects.requireNonNull(released).run();
        released = null;
    }

    @Override
    public synchronized void onUnreachable(int peer, String reason) {
        if ((rank > 0 && peer == (rank - 1) / CHILDREN) || (peer >= firstChild && peer < firstChild + children)) {
            loss = "cannot meet rank " + peer + " in Finalize: " + reason;
            if (released != null) {
                onFailure.accept(loss);
            }
        }
    }
}
