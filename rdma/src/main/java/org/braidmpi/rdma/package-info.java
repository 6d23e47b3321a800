/** What the transports for RDMA cards share: registered buffers, the registration cache, and transfers in chunks. */
@NullMarked
package org.braidmpi.rdma;

import org.jspecify.annotations.NullMarked;
