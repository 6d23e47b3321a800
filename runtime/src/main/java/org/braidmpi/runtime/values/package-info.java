/** Java's values as messages, for the typed API: arrays of any depth, buffers, segments, records and objects. */
@NullMarked
package org.braidmpi.runtime.values;

import org.jspecify.annotations.NullMarked;
