/** {@code braid doctor}. */
@NullMarked
package org.braidmpi.doctor;

import org.jspecify.annotations.NullMarked;
