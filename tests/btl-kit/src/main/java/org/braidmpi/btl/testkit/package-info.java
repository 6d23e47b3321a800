/** What every transport is tested with: one contract, and one wrapper that injects faults. */
@NullMarked
package org.braidmpi.btl.testkit;

import org.jspecify.annotations.NullMarked;
