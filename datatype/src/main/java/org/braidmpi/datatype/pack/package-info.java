/** Turns the items of a datatype in a program's memory into a stream of packed bytes, and back. */
@NullMarked
package org.braidmpi.datatype.pack;

import org.jspecify.annotations.NullMarked;
