/** Grids and graphs on communicators. Ranks are never reordered. */
@NullMarked
package org.braidmpi.runtime.topology;

import org.jspecify.annotations.NullMarked;
