package org.braidmpi.runtime.service;

import org.jspecify.annotations.Nullable;

/**
 * What a call of the typed API gives once its operation is done. It is asked once, outside the rank's lock, and may run
 * the program's code and throw an {@link MpiError}.
 */
public interface Outcome {
    Outcome NOTHING = new Outcome() {
        @Override
        public @Nullable Object get() {
            return null;
        }
    };

    @Nullable
    Object get();
}
