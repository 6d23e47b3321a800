/** What mpirun makes of its ranks' reports: the report at a time limit, statistics and traces. */
@NullMarked
package org.braidmpi.launcher.watch;

import org.jspecify.annotations.NullMarked;
