/** Arrays of objects as messages: nonblocking, counted by a probe, and with rows of primitives sent as they are. */
@NullMarked
package org.braidmpi.runtime.parcels;

import org.jspecify.annotations.NullMarked;
