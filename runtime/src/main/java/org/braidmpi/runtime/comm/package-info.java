/** One rank, and everything that both dialects share: they only check, translate and delegate to this package. */
@NullMarked
package org.braidmpi.runtime.comm;

import org.jspecify.annotations.NullMarked;
