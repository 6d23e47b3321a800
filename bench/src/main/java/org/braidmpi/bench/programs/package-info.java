/** Whole programs that are timed from outside. Each has a C twin, and answers in the harness's form. */
@NullMarked
package org.braidmpi.bench.programs;

import org.jspecify.annotations.NullMarked;
