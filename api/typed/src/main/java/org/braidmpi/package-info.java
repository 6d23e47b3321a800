/**
 * Braid's API for new programs. Start with {@link org.braidmpi.Braid}, and go on to {@link org.braidmpi.Communicator}.
 * The package {@code mpi} has windows, files and all else of MPI, and runs the programs that exist.
 */
@NullMarked
package org.braidmpi;

import org.jspecify.annotations.NullMarked;
