/** Moves bytes between users' arrays and buffers and the transports' memory, with no {@code Unsafe}. */
@NullMarked
package org.braidmpi.datatype.memory;

import org.jspecify.annotations.NullMarked;
