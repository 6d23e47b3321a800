/** Serialized objects as messages and in collectives, streamed in frames so that no side holds all the bytes. */
@NullMarked
package org.braidmpi.runtime.objects;

import org.jspecify.annotations.NullMarked;
