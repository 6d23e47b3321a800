/** Jobs that grow: spawning, ports, and the names under which ports are published. */
@NullMarked
package org.braidmpi.runtime.dpm;

import org.jspecify.annotations.NullMarked;
