/** Memory that the ranks of one host share through mapped files. */
@NullMarked
package org.braidmpi.core.shm;

import org.jspecify.annotations.NullMarked;
