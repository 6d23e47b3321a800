/** Finds out whether a call is made while an exception unwinds, which Java does not tell. */
@NullMarked
package org.braidmpi.runtime.unwinding;

import org.jspecify.annotations.NullMarked;
