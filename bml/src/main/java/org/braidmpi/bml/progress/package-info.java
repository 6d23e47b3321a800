/** The rank's lock, and the loop in which a waiting thread moves messages. */
@NullMarked
package org.braidmpi.bml.progress;

import org.jspecify.annotations.NullMarked;
