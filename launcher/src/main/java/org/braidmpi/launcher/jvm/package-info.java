/** What the launcher knows about Java: command lines, source files, archives and the installed jars. */
@NullMarked
package org.braidmpi.launcher.jvm;

import org.jspecify.annotations.NullMarked;
