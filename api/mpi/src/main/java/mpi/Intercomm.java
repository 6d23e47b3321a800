package mpi;

import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.instance.Instance;
import org.jspecify.annotations.Nullable;

/** A communicator between two groups. Destinations and sources are ranks of the other group. */
public final class Intercomm extends Comm {
    Intercomm(@Nullable Communicator bound) {
        super(bound);
    }

    /** {@inheritDoc} */
    @Override
    public Intercomm dup() throws MPIException {
        return new Intercomm(call("dup", Communicators::duplicate));
    }

    /** {@inheritDoc} */
    @Override
    public Intercomm iDup() throws MPIException {
        return startDup(new Intercomm((Communicator) null));
    }

    /** {@inheritDoc} */
    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return new Intercomm(duplicateWith(info));
    }

    /** {@inheritDoc} */
    @Override
    public Intercomm clone() {
        return Calls.unchecked(this::dup);
    }

    /** As {@link Comm#shrink}. If the whole other group is dead, the result is a null communicator. */
    @Override
    public Intercomm shrink() throws MPIException {
        return new Intercomm(shrunk());
    }

    /** {@inheritDoc} */
    @Override
    public Intercomm iShrink() throws MPIException {
        return startShrink(new Intercomm((Communicator) null));
    }

    /** The ranks that spawned this job; a null communicator if none did, or once it is freed or disconnected. */
    public static Intercomm getParent() throws MPIException {
        return MPI.COMM_WORLD.call(
                "getParent", world -> Instance.of(world.rank()).dynamic().parent(Intercomm.class, Intercomm::new));
    }

    /** The number of ranks in the other group. */
    public int getRemoteSize() throws MPIException {
        return resolve("getRemoteSize").remote().size();
    }

    /** The other group. */
    public Group getRemoteGroup() throws MPIException {
        return call("getRemoteGroup", comm -> new Group(comm.remote()));
    }

    /**
     * Collective. An intercommunicator between the ranks of each group that give this colour, ordered by key. It is
     * null for {@link MPI#UNDEFINED}, and for a colour that nobody in the other group gives.
     */
    public Intercomm split(int color, int key) throws MPIException {
        return new Intercomm(this.<@Nullable Communicator>call("split", comm -> Communicators.split(comm, color, key)));
    }

    /** Collective. One communicator of both groups, in which the one that says {@code high} comes last. */
    public Intracomm merge(boolean high) throws MPIException {
        return call("merge", comm -> new Intracomm(Communicators.merge(comm, high)));
    }
}
