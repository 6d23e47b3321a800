/** Tests of MPI programs with JUnit 5: see {@link org.braidmpi.junit.MpiTest}. */
@NullMarked
package org.braidmpi.junit;

import org.jspecify.annotations.NullMarked;
