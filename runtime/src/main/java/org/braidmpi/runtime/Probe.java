package org.braidmpi.runtime;

import java.util.Objects;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.BufferCheck;
import org.braidmpi.core.memory.Confinement;
import org.braidmpi.pml.Arrival;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.runtime.diagnosis.Checker;
import org.jspecify.annotations.Nullable;

/** A look for a message, and what it found. A matched probe also holds the message until it is received. */
public final class Probe implements Condition {
    private final Communicator comm;
    private final int wantedSource;
    private final long wanted;
    private int source = Communicator.PROC_NULL;
    private int tag = Communicator.ANY_TAG;
    private long bytes;
    private @Nullable Arrival claimed;

    private Probe(Communicator comm, int source, int tag) {
        PointToPoint.checkReceiveTag(tag);
        if (source != Communicator.PROC_NULL && source != Communicator.ANY_SOURCE) {
            comm.peer("source", source);
        }
        this.comm = comm;
        wantedSource = source;
        wanted = Key.of(source, tag);
    }

    /** Waits for a message that fits. With {@code claim}, no other receive can then get it. */
    public static Probe await(Communicator comm, int source, int tag, boolean claim) {
        Probe probe = new Probe(comm, source, tag);
        comm.rank().progress().await(probe);
        return probe.read(claim);
    }

    /** As {@link #await}, but returns null if there is none yet. */
    public static @Nullable Probe test(Communicator comm, int source, int tag, boolean claim) {
        Probe probe = new Probe(comm, source, tag);
        if (!probe.isMet()) {
            comm.rank().progress().pollOrYield();
        }
        return probe.isMet() ? probe.read(claim) : null;
    }

    @Override
    public boolean isMet() {
        return wantedSource == Communicator.PROC_NULL || comm.rank().pml().peek(comm.context(), wanted) != null;
    }

    @Override
    public void tellNeeds(Needs needs) {
        if (wantedSource == Communicator.ANY_SOURCE) {
            needs.anySender(comm.context());
        } else {
            needs.peer(comm.remote().peer(wantedSource));
        }
    }

    private Probe read(boolean claim) {
        if (wantedSource != Communicator.PROC_NULL) {
            Pml pml = comm.rank().pml();
            Arrival message = Objects.requireNonNull(
                    claim ? pml.claim(comm.context(), wanted) : pml.peek(comm.context(), wanted));
            source = Key.source(message.key());
            tag = (int) Key.tag(message.key());
            bytes = message.length();
            claimed = claim ? message : null;
        }
        return this;
    }

    /** Starts to receive the claimed message. */
    public Operation startReceive(@Nullable Object buffer, long offset, int count, Type type) {
        BufferCheck.writable(
                "buf", buffer, offset, source == Communicator.PROC_NULL ? Math.min(count, 0) : count, type);
        if (source == Communicator.PROC_NULL) {
            return Finished.FROM_PROC_NULL;
        }
        if (claimed == null) {
            throw new MpiError(ErrorClass.REQUEST, "the message has already been received");
        }
        RecvRequest request = comm.rank().pml().newReceive();
        request.data().bind(buffer, offset, count, type);
        Checker checker = comm.rank().checker();
        if (checker != null) {
            checker.onReceive(request, buffer, offset, count, type, source, tag);
        }
        if (Confinement.isConfined(buffer)) {
            request.setDeferred();
        }
        request.start(claimed);
        claimed = null;
        return request;
    }

    public Communicator communicator() {
        return comm;
    }

    /** The source and tag that were asked for; see {@link Key}. */
    public long wanted() {
        return wanted;
    }

    public int source() {
        return source;
    }

    public int tag() {
        return tag;
    }

    public long bytes() {
        return bytes;
    }
}
