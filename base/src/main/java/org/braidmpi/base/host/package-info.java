/** Facts about this host, and the files that ranks keep in its shared memory. */
@NullMarked
package org.braidmpi.base.host;

import org.jspecify.annotations.NullMarked;
