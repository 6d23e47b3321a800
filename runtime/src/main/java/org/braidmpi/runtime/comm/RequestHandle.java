package org.braidmpi.runtime.comm;

import org.braidmpi.bml.progress.Operation;
import org.braidmpi.collectives.call.CallForm;
import org.jspecify.annotations.Nullable;

/** The state of a request, which {@link Requests} works on. An API's request class extends it. */
public abstract class RequestHandle {
    final CallForm form;

    /** Null for the predefined null request. */
    @Nullable
    ErrorScope scope;

    /** Null unless the request is active. */
    @Nullable
    Operation operation;

    @Nullable
    PersistentOperation starter;

    /** Threads inside {@link Requests#awaitShared}. They look at the operation, so the last of them recycles it. */
    int waiters;

    @Nullable
    Operation spent;

    protected RequestHandle(boolean persistent) {
        form = persistent ? CallForm.PERSISTENT : CallForm.NONBLOCKING;
    }
}
