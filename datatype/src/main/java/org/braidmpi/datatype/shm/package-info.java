/** Memory that the ranks of one host share through mapped files. */
@NullMarked
package org.braidmpi.datatype.shm;

import org.jspecify.annotations.NullMarked;
