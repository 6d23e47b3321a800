/** A superclass that programs compiled against MPJ Express may name. */
@NullMarked
package xdev;

import org.jspecify.annotations.NullMarked;
