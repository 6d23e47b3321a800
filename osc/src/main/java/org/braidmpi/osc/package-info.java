/**
 * Windows: their memory, their epochs and locks, and the choice of a path to each rank. Use all of it inside the rank's
 * lock.
 */
@NullMarked
package org.braidmpi.osc;

import org.jspecify.annotations.NullMarked;
