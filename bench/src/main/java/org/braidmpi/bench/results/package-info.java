/** Measured figures, and the file that keeps them. */
@NullMarked
package org.braidmpi.bench.results;

import org.jspecify.annotations.NullMarked;
