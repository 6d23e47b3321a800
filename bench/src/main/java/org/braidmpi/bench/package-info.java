/** The commands {@code braid bench} and {@code braid tune}. */
@NullMarked
package org.braidmpi.bench;

import org.jspecify.annotations.NullMarked;
