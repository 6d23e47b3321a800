/** Assembles a rank from its parts in Init. */
@NullMarked
package org.braidmpi.runtime.instance;

import org.jspecify.annotations.NullMarked;
