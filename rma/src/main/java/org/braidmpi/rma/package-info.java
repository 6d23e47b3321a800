/**
 * Windows: their memory, their epochs and locks, and the choice of a path to each rank. Use all of it inside the rank's
 * gate.
 */
@NullMarked
package org.braidmpi.rma;

import org.jspecify.annotations.NullMarked;
