/** What every layer may use: the one way to warn, and the names of MPI's collectives. */
@NullMarked
package org.braidmpi.base;

import org.jspecify.annotations.NullMarked;
