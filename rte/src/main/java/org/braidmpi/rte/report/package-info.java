/** What ranks report to mpirun: who waits for whom, statistics and trace events. */
@NullMarked
package org.braidmpi.rte.report;

import org.jspecify.annotations.NullMarked;
