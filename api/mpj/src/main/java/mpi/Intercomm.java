package mpi;

import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;

/** A communicator between two groups. Destinations and sources are ranks of the other group. */
public class Intercomm extends Comm {
    Intercomm(Communicator bound) {
        super(bound);
    }

    /** The number of ranks in the other group. */
    public int Remote_size() throws MPIException {
        return resolve("Remote_size").remote().size();
    }

    /** The other group. */
    public Group Remote_group() throws MPIException {
        return new Group(resolve("Remote_group").remote());
    }

    /** Collective. One communicator of both groups, in which the one that says {@code high} comes last. */
    public Intracomm Merge(boolean high) throws MPIException {
        return call("Merge", comm -> new Intracomm(Communicators.merge(comm, high)));
    }

    @Override
    public Object clone() throws MPIException {
        return super.clone();
    }

    @Override
    Comm wrap(Communicator duplicate) {
        return new Intercomm(duplicate);
    }
}
