/** Reductions: the predefined operations, users' own, and the loops that apply them to any storage. */
@NullMarked
package org.braidmpi.datatype.reduce;

import org.jspecify.annotations.NullMarked;
