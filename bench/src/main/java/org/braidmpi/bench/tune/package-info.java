/** {@code braid tune}'s experiments, and how their results become settings. */
@NullMarked
package org.braidmpi.bench.tune;

import org.jspecify.annotations.NullMarked;
