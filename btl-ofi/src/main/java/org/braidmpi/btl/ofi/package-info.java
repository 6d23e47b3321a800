/** The transport over libfabric's reliable datagrams. */
@NullMarked
package org.braidmpi.btl.ofi;

import org.jspecify.annotations.NullMarked;
