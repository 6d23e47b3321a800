package org.braidmpi.runtime.comm;

import org.braidmpi.collectives.call.Neighbors;

/** Who is next to whom, as one rank of a communicator sees it. Immutable: do not change the arrays. */
public interface Topology {
    Neighbors neighbors();
}
