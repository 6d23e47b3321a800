/** The transport for InfiniBand and RoCE: reliable connections over libibverbs. */
@NullMarked
package org.braidmpi.btl.openib;

import org.jspecify.annotations.NullMarked;
