/** MPI, with the classes and methods of MPJ Express and mpiJava 1.2. Start at {@link mpi.MPI}. */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
