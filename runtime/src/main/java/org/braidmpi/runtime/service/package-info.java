/**
 * The service layer, which every API calls. It alone takes the rank's lock, applies error handlers, and leaves. An API
 * only translates its arguments and results.
 */
@NullMarked
package org.braidmpi.runtime.service;

import org.jspecify.annotations.NullMarked;
