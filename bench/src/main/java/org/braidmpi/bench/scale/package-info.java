/** A benchmark of the bootstrap at sizes that no machine here could run. */
@NullMarked
package org.braidmpi.bench.scale;

import org.jspecify.annotations.NullMarked;
