/** libfabric's objects and calls. */
@NullMarked
package org.braidmpi.btl.ofi.fabric;

import org.jspecify.annotations.NullMarked;
