/** Which hosts there are, and which rank goes where. */
@NullMarked
package org.braidmpi.launcher.placement;

import org.jspecify.annotations.NullMarked;
