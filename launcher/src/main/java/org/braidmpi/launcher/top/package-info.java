/** {@code braid top}: a live view of a running job. */
@NullMarked
package org.braidmpi.launcher.top;

import org.jspecify.annotations.NullMarked;
