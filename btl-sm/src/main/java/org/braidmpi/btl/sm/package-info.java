/** The transport between ranks of one host: lock-free rings in mapped memory. */
@NullMarked
package org.braidmpi.btl.sm;

import org.jspecify.annotations.NullMarked;
