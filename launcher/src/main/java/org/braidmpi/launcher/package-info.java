/** The commands: mpirun, mpjrun.sh, mpijavac and braid. */
@NullMarked
package org.braidmpi.launcher;

import org.jspecify.annotations.NullMarked;
