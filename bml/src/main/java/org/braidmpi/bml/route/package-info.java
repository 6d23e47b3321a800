/** The way to one peer, and what is queued for it. */
@NullMarked
package org.braidmpi.bml.route;

import org.jspecify.annotations.NullMarked;
