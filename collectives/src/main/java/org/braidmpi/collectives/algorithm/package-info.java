/** The algorithms, each of which writes one rank's schedule, and the table that picks among them. */
@NullMarked
package org.braidmpi.collectives.algorithm;

import org.jspecify.annotations.NullMarked;
