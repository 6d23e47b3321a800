/** The byte management layer: finds the transports, routes each peer over the best one, and drives their progress. */
@NullMarked
package org.braidmpi.bml;

import org.jspecify.annotations.NullMarked;
