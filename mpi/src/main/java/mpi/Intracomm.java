package mpi;

/** A communicator within one group. */
public class Intracomm extends Comm {
    Intracomm(boolean world) {
        super(world);
    }
}
