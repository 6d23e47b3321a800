/** The binding to libibverbs: its functions, its structs, and its errors in plain words. */
@NullMarked
package org.braidmpi.btl.openib.verbs;

import org.jspecify.annotations.NullMarked;
