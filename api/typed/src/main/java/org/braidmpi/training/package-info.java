/** The job that mpirun runs once to learn which classes a rank loads. */
@NullMarked
package org.braidmpi.training;

import org.jspecify.annotations.NullMarked;
