/** Tables and charts of results. */
@NullMarked
package org.braidmpi.bench.report;

import org.jspecify.annotations.NullMarked;
