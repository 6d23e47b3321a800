/** The agent of one host, which starts, serves and ends that host's ranks. */
@NullMarked
package org.braidmpi.launcher.agent;

import org.jspecify.annotations.NullMarked;
