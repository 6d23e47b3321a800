/** Writes the archive's man pages and shell completion from the commands' own declarations. It is not shipped. */
@NullMarked
package org.braidmpi.packages;

import org.jspecify.annotations.NullMarked;
