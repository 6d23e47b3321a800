/** Runs collectives for a rank: as schedules of messages, or through shared memory. */
@NullMarked
package org.braidmpi.collectives;

import org.jspecify.annotations.NullMarked;
