/** A rank's part in {@code --stats} and {@code --trace}. Without them, none of it is loaded. */
@NullMarked
package org.braidmpi.runtime.recording;

import org.jspecify.annotations.NullMarked;
