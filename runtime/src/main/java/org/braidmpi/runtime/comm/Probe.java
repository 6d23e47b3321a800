package org.braidmpi.runtime.comm;

import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/** A look for a message, and what it found. A matched probe also holds the message until it is received. */
public final class Probe implements Condition {
    private final Communicator comm;
    private final int wantedSource;
    private final long wanted;
    private int source = Communicator.PROC_NULL;
    private int tag = Communicator.ANY_TAG;
    private long bytes;
    private int label;
    private @Nullable UnexpectedMessage claimed;

    private Probe(Communicator comm, int source, int tag) {
        PointToPoint.checkReceiveTag(tag);
        if (source != Communicator.PROC_NULL && source != Communicator.ANY_SOURCE) {
            comm.peer("source", source);
        }
        this.comm = comm;
        wantedSource = source;
        wanted = MatchKey.of(source, tag);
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
        return comm.rank().progress().test(probe) ? probe.read(claim) : null;
    }

    @Override
    public boolean isDone() {
        return wantedSource == Communicator.PROC_NULL || comm.rank().pml().peek(comm.context(), wanted) != null;
    }

    @Override
    public void tellNeeds(Needs needs) {
        needs.message(
                comm.context(),
                wantedSource < 0 ? Needs.ANY_PEER : comm.remote().peer(wantedSource),
                wanted);
    }

    private Probe read(boolean claim) {
        MpiError revoked = comm.failure();
        if (revoked != null) {
            throw revoked;
        }
        if (wantedSource != Communicator.PROC_NULL) {
            Pml pml = comm.rank().pml();
            UnexpectedMessage message = Objects.requireNonNull(
                    claim ? pml.claim(comm.context(), wanted) : pml.peek(comm.context(), wanted));
            source = MatchKey.source(message.key());
            tag = (int) MatchKey.tag(message.key());
            bytes = message.length();
            label = message.label();
            claimed = claim ? message : null;
        }
        return this;
    }

    /** Checks the arguments, and returns what receives the claimed message. */
    public PersistentOperation receiver(@Nullable Object buffer, long offset, long count, Type type) {
        BufferCheck.writable(
                "buf", buffer, offset, source == Communicator.PROC_NULL ? Math.min(count, 0) : count, type);
        return () -> startReceive(buffer, offset, count, type);
    }

    private Operation startReceive(@Nullable Object buffer, long offset, long count, Type type) {
        if (source == Communicator.PROC_NULL) {
            return CompletedOperation.FROM_PROC_NULL;
        }
        if (claimed == null) {
            throw new MpiError(ErrorClass.REQUEST, "the message has already been received");
        }
        RecvRequest request = comm.rank().pointToPoint().newReceive(buffer, offset, count, type, source, tag, false);
        request.start(claimed);
        claimed = null;
        return request;
    }

    public Communicator communicator() {
        return comm;
    }

    /** The source and tag that were asked for; see {@link MatchKey}. */
    public long wanted() {
        return wanted;
    }

    public int source() {
        return source;
    }

    public int tag() {
        return tag;
    }

    /** See {@link MatchKey#labelled}. */
    public int label() {
        return label;
    }

    public long bytes() {
        return bytes;
    }
}
