/** The point-to-point layer: matching, eager and rendezvous sends, and the credits that bound unexpected data. */
@NullMarked
package org.braidmpi.pml;

import org.jspecify.annotations.NullMarked;
