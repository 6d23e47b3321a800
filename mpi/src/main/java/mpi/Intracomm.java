package mpi;

import org.braidmpi.runtime.Communicator;
import org.jspecify.annotations.Nullable;

/** A communicator within one group. */
public class Intracomm extends Comm {
    Intracomm(Predefined predefined) {
        super(predefined);
    }

    Intracomm(@Nullable Communicator bound) {
        super(bound);
    }
}
