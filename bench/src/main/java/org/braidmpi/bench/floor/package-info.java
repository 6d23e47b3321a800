/**
 * The least that Java needs to move a message, with no matching, checks or sleeping: what is left for Braid to gain.
 */
@NullMarked
package org.braidmpi.bench.floor;

import org.jspecify.annotations.NullMarked;
