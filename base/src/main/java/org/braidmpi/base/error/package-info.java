/** MPI's error classes, and the one exception that carries them up to a dialect. */
@NullMarked
package org.braidmpi.base.error;

import org.jspecify.annotations.NullMarked;
