/** Datatypes: where the bytes of an item lie in memory. */
@NullMarked
package org.braidmpi.datatype.type;

import org.jspecify.annotations.NullMarked;
