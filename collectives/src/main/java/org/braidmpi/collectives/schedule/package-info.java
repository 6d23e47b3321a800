/** The steps that one rank takes in a collective, and what runs them. */
@NullMarked
package org.braidmpi.collectives.schedule;

import org.jspecify.annotations.NullMarked;
