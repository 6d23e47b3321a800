/** MPI, with the classes and methods of Open MPI's Java bindings. Start at {@link mpi.MPI}. */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
