/** Authenticated sockets between the processes of a job. */
@NullMarked
package org.braidmpi.core.net;

import org.jspecify.annotations.NullMarked;
