/** The transport over TCP. The control plane makes its sockets; the rank's own thread reads and writes them. */
@NullMarked
package org.braidmpi.btl.tcp;

import org.jspecify.annotations.NullMarked;
