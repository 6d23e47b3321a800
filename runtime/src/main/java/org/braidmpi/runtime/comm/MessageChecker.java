package org.braidmpi.runtime.comm;

import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/** Sees the start of each of the program's sends and receives, under {@code mpirun --check}. */
public interface MessageChecker {
    /** {@code buffer} is null if the program may change it while the send is in flight. */
    void onSend(SendRequest send, @Nullable Object buffer, long offset, long count, Type type, int dest, int tag);

    void onReceive(
            RecvRequest receive, @Nullable Object buffer, long offset, long count, Type type, int source, int tag);
}
