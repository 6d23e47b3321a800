/** Explains a job that cannot go on: deadlocks, and collectives that do not match. */
@NullMarked
package org.braidmpi.runtime.diagnosis;

import org.jspecify.annotations.NullMarked;
