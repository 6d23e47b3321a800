/** What mpirun makes of its ranks' reports: the picture at a time limit, statistics and traces. */
@NullMarked
package org.braidmpi.launcher.watch;

import org.jspecify.annotations.NullMarked;
