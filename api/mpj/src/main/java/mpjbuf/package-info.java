/** The buffer that {@code Comm.Pack} fills. */
@NullMarked
package mpjbuf;

import org.jspecify.annotations.NullMarked;
