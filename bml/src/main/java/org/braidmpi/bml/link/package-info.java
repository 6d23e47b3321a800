/** A link over a network that outlasts the connections beneath it. */
@NullMarked
package org.braidmpi.bml.link;

import org.jspecify.annotations.NullMarked;
