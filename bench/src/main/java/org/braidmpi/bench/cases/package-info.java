/** The measured operations, written against the public API. Each has a C twin of the same name among the resources. */
@NullMarked
package org.braidmpi.bench.cases;

import org.jspecify.annotations.NullMarked;
