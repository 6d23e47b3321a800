/** Registers the user's direct buffers with a device, and keeps the registrations for use again. */
@NullMarked
package org.braidmpi.btl.openib.registration;

import org.jspecify.annotations.NullMarked;
