/** What every test of Braid shares: one printed seed, a time limit, and the tags that choose where it runs. */
@NullMarked
package org.braidmpi.testing;

import org.jspecify.annotations.NullMarked;
