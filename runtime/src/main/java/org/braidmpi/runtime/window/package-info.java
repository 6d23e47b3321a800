/** Joins the windows of one-sided access to communicators. */
@NullMarked
package org.braidmpi.runtime.window;

import org.jspecify.annotations.NullMarked;
