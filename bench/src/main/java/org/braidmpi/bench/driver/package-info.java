/** Starts Braid and its peers, and lets them take turns. */
@NullMarked
package org.braidmpi.bench.driver;

import org.jspecify.annotations.NullMarked;
