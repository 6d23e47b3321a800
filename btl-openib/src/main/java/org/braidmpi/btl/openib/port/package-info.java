/** Finds the ports that can carry a job, and pairs them with those of a peer. */
@NullMarked
package org.braidmpi.btl.openib.port;

import org.jspecify.annotations.NullMarked;
