package org.braidmpi.runtime.comm;

import java.util.stream.IntStream;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.route.Route;
import org.jspecify.annotations.Nullable;

/**
 * A wait for several requests that ends as soon as a death or a revocation has failed one. The others may need ranks
 * that wait for this one to recover.
 */
final class AllOrFailure implements Condition {
    private final Progress progress;
    private final @Nullable RequestHandle[] requests;
    private int firstOpen;

    AllOrFailure(Progress progress, @Nullable RequestHandle[] requests) {
        this.progress = progress;
        this.requests = requests;
    }

    /** As {@link Requests#await}. */
    boolean await(long nanos) {
        if (nanos != Progress.FOREVER) {
            return (nanos > 0 && progress.await(this, nanos)) || progress.test(this);
        }
        progress.await(this);
        return true;
    }

    @Override
    public boolean isDone() {
        while (firstOpen < requests.length && operation(firstOpen).isDone() && !hasFailed(firstOpen)) {
            firstOpen++;
        }
        boolean done = firstOpen == requests.length;
        for (int i = firstOpen;
                i < requests.length && !done && progress.failures().any();
                i++) {
            done = hasFailed(i);
        }
        return done || operation(firstOpen).isDone();
    }

    private boolean hasFailed(int index) {
        MpiError error = operation(index).error();
        return error != null && operation(index).isDone() && error.errorClass().isSurvivable();
    }

    private Operation operation(int index) {
        return Requests.operation(requests[index]);
    }

    @Override
    public @Nullable Route awaitedRoute() {
        return firstOpen < requests.length ? operation(firstOpen).awaitedRoute() : null;
    }

    @Override
    public void tellNeeds(Needs needs) {
        needs.anyOf(IntStream.range(firstOpen, requests.length)
                .mapToObj(this::operation)
                .filter(open -> !open.isDone())
                .toList());
    }
}
