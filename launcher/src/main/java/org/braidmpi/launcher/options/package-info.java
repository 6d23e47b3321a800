/** What the user asked for: the command line, variables and settings files. */
@NullMarked
package org.braidmpi.launcher.options;

import org.jspecify.annotations.NullMarked;
