/** The queues and buffers of one port, and the budgets that keep them from overflowing. */
@NullMarked
package org.braidmpi.btl.openib.queue;

import org.jspecify.annotations.NullMarked;
