/** The interface that a transport, or BTL, implements. */
@NullMarked
package org.braidmpi.bml.btl;

import org.jspecify.annotations.NullMarked;
