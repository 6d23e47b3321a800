/** Datatypes: where the bytes of an item lie in memory. */
@NullMarked
package org.braidmpi.core.datatype;

import org.jspecify.annotations.NullMarked;
