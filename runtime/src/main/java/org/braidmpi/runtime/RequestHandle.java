package org.braidmpi.runtime;

import org.braidmpi.bml.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The state behind a dialect's request, which extends this so that a nonblocking call allocates one object. It has no
 * public member, to keep the API clean: {@link Requests} does the work.
 */
public abstract class RequestHandle {
    final @Nullable ErrorScope scope;

    @Nullable
    Operation operation;

    @Nullable
    Starter starter;

    /** Active if there is an operation, persistent if there is a starter, and the null request with neither. */
    protected RequestHandle(@Nullable ErrorScope scope, @Nullable Operation operation, @Nullable Starter starter) {
        this.scope = scope;
        this.operation = operation;
        this.starter = starter;
    }
}
