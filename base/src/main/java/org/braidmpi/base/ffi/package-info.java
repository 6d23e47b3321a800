/** Calls of C libraries through jnr-ffi. Nothing here is loaded unless a job needs such a library. */
@NullMarked
package org.braidmpi.base.ffi;

import org.jspecify.annotations.NullMarked;
