/** What a rank asked for: the collective, its buffers, and the ranks that take part. */
@NullMarked
package org.braidmpi.collectives.call;

import org.jspecify.annotations.NullMarked;
