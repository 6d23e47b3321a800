/** Blocking collectives among the ranks of one host, through shared flags and buffers, with no matching. */
@NullMarked
package org.braidmpi.collectives.shm;

import org.jspecify.annotations.NullMarked;
