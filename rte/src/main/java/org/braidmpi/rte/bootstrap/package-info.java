/** How the ranks of a job first find each other: through Braid's launcher, through PMI, or inside one JVM. */
@NullMarked
package org.braidmpi.rte.bootstrap;

import org.jspecify.annotations.NullMarked;
