/** What runs inside the ranks of a benchmark: timing, warm-up and payload checks. It knows no dialect of the API. */
@NullMarked
package org.braidmpi.bench.worker;

import org.jspecify.annotations.NullMarked;
