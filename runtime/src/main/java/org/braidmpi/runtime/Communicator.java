package org.braidmpi.runtime;

import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;

/** A context in which a group of ranks talks among itself, or with a second group. */
public final class Communicator implements ErrorScope {
    public static final int ANY_SOURCE = -1;
    public static final int ANY_TAG = -1;
    public static final int PROC_NULL = -2;

    private final Rank rank;
    private final long context;
    private final Group local;
    private final Group remote;
    private final int ownRank;
    private volatile String name;
    private volatile ErrorMode errorMode = ErrorMode.FATAL;

    /** For an intracommunicator, {@code remote} is the very object {@code local}. */
    public Communicator(Rank rank, long context, Group local, Group remote, String name) {
        this.rank = rank;
        this.context = context;
        this.local = local;
        this.remote = remote;
        this.name = name;
        ownRank = local.rankOf(rank.layout().rank());
    }

    @Override
    public Rank rank() {
        return rank;
    }

    public long context() {
        return context;
    }

    public Group local() {
        return local;
    }

    /** The group that a send's destination and a receive's source are ranks of. */
    public Group remote() {
        return remote;
    }

    /** This rank's number in the local group. */
    public int ownRank() {
        return ownRank;
    }

    public String name() {
        return name;
    }

    public void setName(String newName) {
        name = newName;
    }

    @Override
    public ErrorMode errorMode() {
        return errorMode;
    }

    public void setErrorMode(ErrorMode mode) {
        errorMode = mode;
    }

    /** The peer behind an argument that names a rank of the remote group. */
    public int peer(String argument, int value) {
        if (value < 0 || value >= remote.size()) {
            throw noSuchRank(ErrorClass.RANK, argument, value);
        }
        return remote.peer(value);
    }

    public MpiError noSuchRank(ErrorClass errorClass, String argument, int value) {
        return new MpiError(
                errorClass, argument + " is " + value + ", but " + this + " has ranks 0 to " + (remote.size() - 1));
    }

    /** For messages. */
    @Override
    public String toString() {
        return name.isEmpty() ? "the communicator" : name;
    }
}
