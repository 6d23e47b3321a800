/** Requests as futures, and the threads on which their stages run. */
@NullMarked
package org.braidmpi.runtime.futures;

import org.jspecify.annotations.NullMarked;
