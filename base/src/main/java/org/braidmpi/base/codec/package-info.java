/** The encoding of the records that Braid's processes send each other. */
@NullMarked
package org.braidmpi.base.codec;

import org.jspecify.annotations.NullMarked;
