/** MPI's files: views, pointers, and independent and collective access. */
@NullMarked
package org.braidmpi.runtime.io;

import org.jspecify.annotations.NullMarked;
