/** Superclasses that programs compiled against MPJ Express may name. */
@NullMarked
package mpjdev;

import org.jspecify.annotations.NullMarked;
