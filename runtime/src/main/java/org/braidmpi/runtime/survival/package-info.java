/** What a program needs to go on when ranks die: revocation, agreement and shrinking. */
@NullMarked
package org.braidmpi.runtime.survival;

import org.jspecify.annotations.NullMarked;
