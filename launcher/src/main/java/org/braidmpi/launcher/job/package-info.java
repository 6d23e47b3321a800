/** The launcher's side of a running job: its agents, its barriers, its output and its end. */
@NullMarked
package org.braidmpi.launcher.job;

import org.jspecify.annotations.NullMarked;
