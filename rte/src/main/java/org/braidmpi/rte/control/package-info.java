/** Authenticated sockets between the processes of a job. */
@NullMarked
package org.braidmpi.rte.control;

import org.jspecify.annotations.NullMarked;
