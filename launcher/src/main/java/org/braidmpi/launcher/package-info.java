/** The commands: mpirun, mpijavac and braid. */
@NullMarked
package org.braidmpi.launcher;

import org.jspecify.annotations.NullMarked;
